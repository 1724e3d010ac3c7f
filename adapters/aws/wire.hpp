#pragma once

// EC2's requests and answers. Equal arguments always give equal forms.

#include "adapters/aws/query.hpp"
#include "messages/ports/compute.hpp"

namespace troupe::aws {

/// Whether the root volume is to be sent, and lacks the name that only the image can give.
bool needs_root_device_name(const ec2::launch_spec& spec);

/// Fails if there are more unnamed volumes than names for them.
result<form> run_instances(const ec2::launch_spec& spec, const std::string& client_token);
form describe_image(const std::string& ami_id);
/// `values` are matched as they are, with no wildcards.
form describe_instances(const std::string& filter, const std::vector<std::string>& values);
form terminate_instance(const std::string& id);
form create_tags(const std::string& id, const string_map& tags);
form delete_tags(const std::string& id, const std::set<std::string>& keys);
form modify_groups(const ec2::instance& target, const std::set<std::string>& group_ids);
/// For STS.
form get_caller_identity();

/// The instances of a reservation, which is also what RunInstances answers with.
result<std::vector<ec2::instance>> instances_of(const pugi::xml_node& reservation);

} // namespace troupe::aws
