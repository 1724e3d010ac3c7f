// Ec2Instance. Clusters hold its annotation, so every release must read what every earlier one
// wrote.

#include "adapters/kubernetes/codec.hpp"
#include "messages/kinds/ec2_instance.hpp"

namespace troupe::kubernetes {
namespace {

constexpr std::string_view launch_annotation = "compute.cloud.com/launch";

ec2::volume decode_volume(json::view source) {
  return {source["size"].integer(), source["type"].text(), source["deviceName"].text(),
          source["encrypted"].boolean()};
}

json::value encode_volume(const ec2::volume& disk) {
  return json::object{}
      .add("size", disk.size_gib)
      .add_unless_empty("type", disk.type)
      .add_unless_empty("deviceName", disk.device_name)
      .add_if(disk.is_encrypted, "encrypted", true);
}

ec2::launch_spec decode_spec(json::view spec) {

  return {.region = spec["region"].text(),
          .instance_type = spec["instanceType"].text(),
          .ami_id = spec["amiId"].text(),
          .key_pair = spec["keyPair"].text(),
          .subnet = spec["subnet"].text(),
          .zone = spec["availabilityZone"].text(),
          .security_groups = spec["securityGroups"].text_set(),
          .user_data = spec["userData"].text(),
          .tags = spec["tags"].text_map(),
          .has_public_ip =
              spec["associatePublicIP"].maybe([](json::view each) { return each.boolean(); }),
          .root_volume = decode_volume(spec["storage"]["rootVolume"]),
          .extra_volumes = spec["storage"]["additionalVolumes"].each(decode_volume),
          .requires_imdsv2 = spec["requireIMDSv2"].boolean(true)};
}

json::value encode_spec(const ec2::launch_spec& spec) {
  const auto storage =
      json::object{}
          .add("rootVolume", encode_volume(spec.root_volume))
          .add("additionalVolumes", json::array(spec.extra_volumes, encode_volume));
  return json::object{}
      .add("region", spec.region)
      .add("instanceType", spec.instance_type)
      .add("amiId", spec.ami_id)
      .add_unless_empty("keyPair", spec.key_pair)
      .add_unless_empty("subnet", spec.subnet)
      .add_unless_empty("availabilityZone", spec.zone)
      .add_if(!spec.security_groups.empty(), "securityGroups", json::array(spec.security_groups))
      .add_unless_empty("userData", spec.user_data)
      .add_unless_empty("tags", spec.tags)
      .add_if(spec.has_public_ip.has_value(), "associatePublicIP",
              spec.has_public_ip.value_or(false))
      .add_if(spec.root_volume != ec2::volume{} || !spec.extra_volumes.empty(), "storage", storage)
      .add("requireIMDSv2", spec.requires_imdsv2);
}

launch_record decode_launch(json::view source) {
  return {source["uid"].text(),
          source["number"].integer(),
          source["open"].boolean(),
          source["replaces"].text(),
          decode_spec(source["spec"]),
          source["account"].text(),
          source["dormantGroups"].boolean()};
}

void fill_annotations(json::view annotations, ec2_instance& into) {
  into.launches_anyway = annotations["compute.cloud.com/launch-anyway"].text() == "true";
  const auto record = json::decode(annotations[launch_annotation].text(), decode_launch);
  if (record && record->object_uid == into.meta.uid)
    into.record = *record;
  else if (record)
    into.copied_token = record->client_token();
}

std::string encode_launch(const launch_record& record) {
  return json::object{}
      .add("uid", record.object_uid)
      .add("number", record.number)
      .add("open", record.is_open)
      .add_unless_empty("replaces", record.replaces)
      .add("spec", encode_spec(record.spec))
      .add_unless_empty("account", record.account)
      .add_if(record.has_dormant_groups, "dormantGroups", true)
      .str();
}

void fill_instance(json::view source, ec2_instance& into) {
  const auto spec = source["spec"];
  into.spec = decode_spec(spec);
  into.replaces_when_terminated = spec["replacementPolicy"].text() == "WhenTerminated";
  into.retains = spec["deletionPolicy"].text() == "Retain";
  fill_annotations(source["metadata"]["annotations"], into);

  // Another operator writes `<nil>` for what is missing. In an address it is kept, so that it
  // differs from what EC2 says, and is written over.
  const auto status = source["status"];
  const auto id = status["instanceId"].text();
  into.status = {.instance_id = id == "<nil>" ? "" : id,
                 .state = status["state"].text(),
                 .public_ip = status["publicIP"].text(),
                 .private_ip = status["privateIP"].text(),
                 .public_dns = status["publicDNS"].text(),
                 .private_dns = status["privateDNS"].text(),
                 .launch_time = status["launchTime"].text(),
                 .observed_generation = status["observedGeneration"].wide_integer(),
                 .conditions = decode_conditions(status["conditions"])};
}

/// In a merge patch, null removes the field.
json::value encode_status(const ec2_instance& subject) {
  const auto& status = subject.status;
  return json::object{}
      .add_or_null("instanceId", status.instance_id)
      .add_or_null("state", status.state)
      .add_or_null("publicIP", status.public_ip)
      .add_or_null("privateIP", status.private_ip)
      .add_or_null("publicDNS", status.public_dns)
      .add_or_null("privateDNS", status.private_dns)
      .add_or_null("launchTime", status.launch_time)
      .add("observedGeneration", status.observed_generation)
      .add("conditions", encode_conditions(status.conditions));
}

json::value encode_annotations(const ec2_instance& subject) {
  return json::object{}.add_or_null(launch_annotation,
                                    subject.record ? encode_launch(*subject.record) : "");
}

} // namespace

codec ec2_instance_codec() {
  auto instances = codec_for<ec2_instance>(fill_instance);
  instances.encode_status = encoder(encode_status);
  instances.encode_annotations = encoder(encode_annotations);
  return instances;
}

} // namespace troupe::kubernetes
