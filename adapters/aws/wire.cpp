#include "adapters/aws/wire.hpp"

#include "adapters/system/base64.hpp"

#include <fmt/core.h>

namespace troupe::aws {
namespace {

form action(const std::string& name) {
  return {{"Action", name}, {"Version", "2016-11-15"}};
}

void add_if_set(form& asked, const std::string& name, const std::string& value) {
  if (!value.empty())
    asked[name] = value;
}

void add_list(form& asked, const std::string& name, const auto& values,
              const std::string& member = "") {
  int number = 0;
  for (const auto& value : values)
    asked[fmt::format("{}.{}{}", name, ++number, member)] = value;
}

void add_tags(form& asked, const std::string& name, const string_map& tags) {
  int number = 0;
  for (const auto& [key, value] : tags) {
    asked[fmt::format("{}.{}.Key", name, ++number)] = key;
    asked[fmt::format("{}.{}.Value", name, number)] = value;
  }
}

void add_launch_tags(form& asked, const string_map& tags) {
  if (tags.empty())
    return;
  asked["TagSpecification.1.ResourceType"] = "instance";
  add_tags(asked, "TagSpecification.1.Tag", tags);
  asked["TagSpecification.2.ResourceType"] = "volume";
  add_tags(asked, "TagSpecification.2.Tag", tags);
}

/// Only an interface can ask for a public address, and EC2 then wants the rest there too.
void add_network(form& asked, const ec2::launch_spec& spec) {
  const std::string prefix = spec.has_public_ip ? "NetworkInterface.1." : "";
  if (spec.has_public_ip) {
    asked[prefix + "DeviceIndex"] = "0";
    asked[prefix + "AssociatePublicIpAddress"] = *spec.has_public_ip ? "true" : "false";
    asked[prefix + "DeleteOnTermination"] = "true";
  }
  add_if_set(asked, prefix + "SubnetId", spec.subnet);
  add_list(asked, prefix + "SecurityGroupId", spec.security_groups);
}

/// `/dev/sdf`, `/dev/xvdf` and `sdf1` all take up `f`.
std::string slot_of(std::string_view device) {
  for (const std::string_view prefix : {"/dev/", "sd", "xvd"})
    if (device.starts_with(prefix))
      device.remove_prefix(prefix.size());
  return std::string{device.substr(0, device.find_first_of("0123456789"))};
}

result<std::vector<ec2::volume>> named_volumes(const ec2::launch_spec& spec) {
  auto volumes = spec.extra_volumes;
  if (spec.root_volume != ec2::volume{})
    volumes.insert(volumes.begin(), spec.root_volume);
  std::set<std::string> taken;
  for (const auto& volume : volumes)
    taken.insert(slot_of(volume.device_name));
  std::string slot = "f";
  for (auto& volume : volumes) {
    if (!volume.device_name.empty())
      continue;
    while (!taken.insert(slot).second)
      if (++slot.front() > 'z')
        return failure{fault::rejected,
                       "/dev/sdf to /dev/sdz are used up: give the other volumes a deviceName",
                       "InvalidBlockDeviceMapping"};
    volume.device_name = "/dev/sd" + slot;
  }
  return volumes;
}

void add_volumes(form& asked, const std::vector<ec2::volume>& volumes) {
  int number = 0;
  for (const auto& volume : volumes) {
    const auto prefix = fmt::format("BlockDeviceMapping.{}.", ++number);
    asked[prefix + "DeviceName"] = volume.device_name;
    asked[prefix + "Ebs.DeleteOnTermination"] = "true";
    add_if_set(asked, prefix + "Ebs.VolumeType", volume.type);
    if (volume.size_gib != 0)
      asked[prefix + "Ebs.VolumeSize"] = std::to_string(volume.size_gib);
    // EC2 refuses `false` for a volume whose snapshot is encrypted.
    if (volume.is_encrypted)
      asked[prefix + "Ebs.Encrypted"] = "true";
  }
}

std::string without_wildcards(const std::string& value) {
  std::string literal;
  for (const char letter : value) {
    if (letter == '*' || letter == '?' || letter == '\\')
      literal += '\\';
    literal += letter;
  }
  return literal;
}

std::string in_whole_seconds(std::string time) {
  if (const auto point = time.find('.'); point != std::string::npos)
    time.erase(point, time.find_first_not_of("0123456789", point + 1) - point);
  return time;
}

/// The primary network interface, or null unless the instance has several.
pugi::xml_node primary_among_interfaces(const pugi::xml_node& item) {
  const auto interfaces = item.child("networkInterfaceSet");
  if (!interfaces.child("item").next_sibling("item"))
    return {};
  return interfaces.find_child([](pugi::xml_node each) {
    const auto attachment = each.child("attachment");
    return attachment.child("deviceIndex").text().as_int(-1) == 0
           && attachment.child("networkCardIndex").text().as_int() == 0;
  });
}

ec2::instance decode_instance(const pugi::xml_node& item) {
  ec2::instance found{.id = item.child_value("instanceId"),
                      .state = item.child("instanceState").child_value("name"),
                      .state_reason = item.child("stateReason").child_value("message"),
                      .public_ip = item.child_value("ipAddress"),
                      .private_ip = item.child_value("privateIpAddress"),
                      .public_dns = item.child_value("dnsName"),
                      .private_dns = item.child_value("privateDnsName"),
                      .launched_at = in_whole_seconds(item.child_value("launchTime"))};
  if (found.state_reason.empty())
    found.state_reason = item.child_value("reason");
  for (const auto& tag : item.child("tagSet").children("item"))
    found.tags[tag.child_value("key")] = tag.child_value("value");
  const auto primary = primary_among_interfaces(item);
  found.primary_interface = primary.child_value("networkInterfaceId");
  for (const auto& group : (primary.empty() ? item : primary).child("groupSet").children("item"))
    found.security_groups.insert(group.child_value("groupId"));
  return found;
}

} // namespace

bool needs_root_device_name(const ec2::launch_spec& spec) {
  return spec.root_volume != ec2::volume{} && spec.root_volume.device_name.empty();
}

result<form> run_instances(const ec2::launch_spec& spec, const std::string& client_token) {
  const auto volumes = named_volumes(spec);
  if (!volumes)
    return volumes.error();
  auto asked = action("RunInstances");
  asked["MinCount"] = asked["MaxCount"] = "1";
  asked["ClientToken"] = client_token;
  asked["ImageId"] = spec.ami_id;
  asked["InstanceType"] = spec.instance_type;
  asked["MetadataOptions.HttpTokens"] = spec.requires_imdsv2 ? "required" : "optional";
  add_if_set(asked, "KeyName", spec.key_pair);
  add_if_set(asked, "Placement.AvailabilityZone", spec.zone);
  add_if_set(asked, "UserData", to_base64(spec.user_data));
  add_network(asked, spec);
  add_volumes(asked, *volumes);
  add_launch_tags(asked, spec.tags);
  return asked;
}

form describe_image(const std::string& ami_id) {
  auto asked = action("DescribeImages");
  asked["ImageId.1"] = ami_id;
  return asked;
}

form describe_instances(const std::string& filter, const std::vector<std::string>& values) {
  auto asked = action("DescribeInstances");
  asked["MaxResults"] = "1000";
  asked["Filter.1.Name"] = filter;
  add_list(asked, "Filter.1.Value", map_to_vector(values, without_wildcards));
  return asked;
}

form terminate_instance(const std::string& id) {
  auto asked = action("TerminateInstances");
  asked["InstanceId.1"] = id;
  return asked;
}

form create_tags(const std::string& id, const string_map& tags) {
  auto asked = action("CreateTags");
  asked["ResourceId.1"] = id;
  add_tags(asked, "Tag", tags);
  return asked;
}

form delete_tags(const std::string& id, const std::set<std::string>& keys) {
  auto asked = action("DeleteTags");
  asked["ResourceId.1"] = id;
  add_list(asked, "Tag", keys, ".Key");
  return asked;
}

form modify_groups(const ec2::instance& target, const std::set<std::string>& group_ids) {
  const bool by_interface = !target.primary_interface.empty();
  auto asked = action(by_interface ? "ModifyNetworkInterfaceAttribute" : "ModifyInstanceAttribute");
  asked[by_interface ? "NetworkInterfaceId" : "InstanceId"] =
      by_interface ? target.primary_interface : target.id;
  add_list(asked, by_interface ? "SecurityGroupId" : "GroupId", group_ids);
  return asked;
}

form get_caller_identity() {
  return {{"Action", "GetCallerIdentity"}, {"Version", "2011-06-15"}};
}

result<std::vector<ec2::instance>> instances_of(const pugi::xml_node& reservation) {
  std::vector<ec2::instance> all;
  for (const auto& item : reservation.child("instancesSet").children("item")) {
    all.push_back(decode_instance(item));
    all.back().account = reservation.child_value("ownerId");
    if (all.back().id.empty() || all.back().state.empty())
      return failure{fault::unavailable, "the answer has an instance without an ID or a state"};
  }
  return all;
}

} // namespace troupe::aws
