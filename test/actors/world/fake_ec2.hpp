#pragma once

#include "messages/ports/compute.hpp"
#include "test/actors/world/network.hpp"

namespace troupe::test {

/// EC2 in memory: client tokens, start-up time, and reads that lag. It has one region.
class fake_ec2 {
public:
  struct machine {
    ec2::instance state;
    ec2::launch_spec launched_with;
    std::string client_token;
    instant visible_from;
  };

  explicit fake_ec2(network& wire) : wire_(wire) {}

  /// Adds a running one that someone else launched. Returns its ID.
  std::string add(string_map tags = {});
  /// The IDs of those that are neither terminated nor purged.
  std::vector<std::string> live() const;

  std::shared_ptr<ec2::compute> link_for(const std::string& replica);

  /// A test changes an instance from outside by editing this, and purges it by erasing it.
  std::map<std::string, machine> machines;
  int launches = 0;
  duration start_time = 10s;
  duration end_time = 5s;
  /// How long a new instance is unknown to every later call.
  duration read_lag = 0s;
  bool hides_from_reads = false;
  bool has_capacity = true;
  /// That of the keys which the replicas hold now.
  std::string account = "111111111111";

private:
  class link;

  result<ec2::instance> run(const ec2::launch_spec& spec, const std::string& token);
  result<done> change(const std::string& id, const std::function<void(ec2::instance&)>& edit);
  std::vector<ec2::instance> select(const std::function<bool(const ec2::instance&)>& test) const;
  void pass_on(const std::string& id, duration delay, std::string from, std::string to);

  network& wire_;
  int ids_issued_ = 0;
  /// Tokens whose requests met a lack of capacity.
  std::map<std::string, ec2::launch_spec> refused_requests_;
};

} // namespace troupe::test
