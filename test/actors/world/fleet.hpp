#pragma once

#include "actors/ec2/controllers.hpp"
#include "actors/ec2/status_writer.hpp"
#include "test/actors/world/fake_ec2.hpp"
#include "test/actors/world/world.hpp"

namespace troupe::test {

/// A world whose replicas run the EC2 module alone.
struct fleet : world {
  explicit fleet(std::uint64_t seed = 1) : world(seed) {
    equip = [this](runtime_options& options, const std::string& replica) {
      add_ec2(options, {aws.link_for(replica)});
    };
  }

  fleet(const fleet&) = delete;
  ~fleet() { shut_down(); }

  static object_key key(const std::string& name = "web") { return {"shop", name}; }

  static ec2_instance manifest(const std::string& name = "web") {
    ec2_instance fresh;
    fresh.meta.key = key(name);
    fresh.spec = {.region = "us-east-1", .instance_type = "t3.micro", .ami_id = "ami-1"};
    return fresh;
  }

  /// Null if it is gone.
  shared<ec2_instance> stored(const std::string& name = "web") const {
    return kubernetes.find<ec2_instance>(key(name));
  }

  condition ready(const std::string& name = "web") const {
    return ec2::ready_condition(stored(name)->status);
  }
  ec2::instance& instance() { return aws.machines.at(stored()->status.instance_id).state; }

  template <class Edit>
  void edit(Edit change) {
    kubernetes.edit<ec2_instance>(key(), change);
  }

  /// Loses the object, and creates it again from a backup that has no status.
  void restore(const std::string& name = "web") {
    auto backup = kubernetes.lose<ec2_instance>(key(name));
    if (const auto record = std::exchange(backup.record, std::nullopt))
      backup.copied_token = record->client_token();
    kubernetes.create(backup);
  }

  bool becomes(const std::string& reason, duration limit = 2min) {
    return run_until([&] { return ready().reason == reason; }, limit);
  }

  /// Returns whether the object is gone within `limit`.
  bool deletes_within(duration limit) {
    kubernetes.remove(ec2_instance::type, key());
    return run_until([&] { return !stored(); }, limit);
  }

  fake_ec2 aws{wire};
};

} // namespace troupe::test
