#pragma once

// What an instance's actor and its region's tell each other.

#include "messages/ports/compute.hpp"

namespace troupe {

/// An instance as it was read, or nothing if EC2 does not show it.
using observed_instance = std::optional<ec2::instance>;

/// Asks for one fresh look at an instance. It stays on the board once answered, and so also keeps
/// the instance in the region's regular checks.
struct instance_question : object {
  static constexpr kind type{"InstanceQuestion"};

  static std::string in_region(const std::string& region) { return index_key("region", region); }
  std::vector<std::string> index_keys() const override { return {in_region(region)}; }

  std::string region;
  std::string instance_id;
  promise<observed_instance> answer;

  /// Each question is a new one, even in the same words.
  bool operator==(const instance_question& other) const { return this == &other; }
};

/// The last look at an instance. It wakes that instance's actor only when it differs.
struct instance_observation : object {
  static constexpr kind type{"InstanceSighting"};

  static object_key key_of(const std::string& region, const std::string& instance_id) {
    return {region, instance_id};
  }

  observed_instance seen;
  /// EC2 has refused a look since, in a way that will not pass by itself.
  bool is_stale = false;

  bool operator==(const instance_observation&) const = default;
};

} // namespace troupe
