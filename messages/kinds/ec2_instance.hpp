#pragma once

// The Ec2Instance kind, with defaults filled in.

#include "messages/ports/compute.hpp"

#include <optional>

namespace troupe {

/// Kept in an annotation, so that any replica can carry on with a launch. Whoever edits the object
/// can edit this too, so what is launched always comes from the spec.
struct launch_record {
  /// Tells our record from a copied one.
  std::string object_uid;
  /// Counts the tokens that have been used up.
  int number = 0;
  /// A request with this record's token may have taken effect.
  bool is_open = false;
  /// The instance that this launch replaces, which status may still name.
  std::string replaces;
  /// As sent. Once there is an instance, its tags are those that Troupe last applied.
  ec2::launch_spec spec;
  /// The AWS account that has the instance. Empty until it is known.
  std::string account;
  /// The instance was taken over without `spec`'s groups, so they stay unapplied until an edit.
  bool has_dormant_groups = false;

  std::string client_token() const { return object_uid + "-" + std::to_string(number); }

  bool operator==(const launch_record&) const = default;
};

struct ec2_status {
  std::string instance_id;
  std::string state;
  std::string public_ip;
  std::string private_ip;
  std::string public_dns;
  std::string private_dns;
  std::string launch_time;
  std::int64_t observed_generation = 0;
  std::vector<condition> conditions;

  bool operator==(const ec2_status&) const = default;
};

struct ec2_instance : object {
  static constexpr kind type{"Ec2Instance", "compute.cloud.com/v1", "ec2instances"};

  ec2::launch_spec spec;
  bool replaces_when_terminated = false;
  bool retains = false;

  /// The user has said to launch, though an instance may exist for an object of this name.
  bool launches_anyway = false;

  std::optional<launch_record> record;
  /// The token in an annotation that was restored or copied from another object.
  std::string copied_token;
  ec2_status status;
};

} // namespace troupe
