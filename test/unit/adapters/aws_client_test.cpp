#define CAF_SUITE aws_client
#include "test/unit/support/checks.hpp"

#include "adapters/aws/wire.hpp"
#include "test/unit/support/aws_rig.hpp"

namespace aws_client_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace troupe::testing::aws_rig;

namespace {

std::string instance_set(const std::string& id, const std::string& more = "") {
  const auto state = xml("instanceState", xml("name", "pending"));
  return xml("instancesSet", xml("item", xml("instanceId", id) + state + more));
}

std::string reservations(const std::string& content) {
  return xml("reservationSet", xml("item", content));
}

const answer launched = answer_to("RunInstances", instance_set("i-1"));

aws::form form_of(const ec2::launch_spec& spec) {
  return value_of(aws::run_instances(spec, "token"));
}

} // namespace

CAF_TEST(a launch sends every field) {
  rig test{{answer_to("DescribeImages",
                      xml("imagesSet", xml("item", xml("rootDeviceName", "/dev/xvda")))),
            launched}};
  const ec2::launch_spec spec{.instance_type = "t3.micro",
                              .ami_id = "ami-1",
                              .key_pair = "my key",
                              .subnet = "subnet-1",
                              .zone = "us-east-1a",
                              .security_groups = {"sg-2", "sg-1"},
                              .user_data = "#!>?",
                              .tags = {{"a&b", ""}},
                              .has_public_ip = false,
                              .root_volume = {.is_encrypted = true},
                              .extra_volumes = {{8, "gp3"}}};
  CHECK_EQUAL(value_of(test.run(spec)).id, "i-1");
  CHECK_EQUAL(test.body(0), "Action=DescribeImages&ImageId.1=ami-1&Version=2016-11-15");
  CHECK_EQUAL(
      test.body(1),
      "Action=RunInstances&BlockDeviceMapping.1.DeviceName=%2Fdev%2Fxvda"
      "&BlockDeviceMapping.1.Ebs.DeleteOnTermination=true&BlockDeviceMapping.1.Ebs.Encrypted=true"
      "&BlockDeviceMapping.2.DeviceName=%2Fdev%2Fsdf"
      "&BlockDeviceMapping.2.Ebs.DeleteOnTermination=true&BlockDeviceMapping.2.Ebs.VolumeSize=8"
      "&BlockDeviceMapping.2.Ebs.VolumeType=gp3&ClientToken=token&ImageId=ami-1"
      "&InstanceType=t3.micro&KeyName=my%20key&MaxCount=1&MetadataOptions.HttpTokens=required"
      "&MinCount=1&NetworkInterface.1.AssociatePublicIpAddress=false"
      "&NetworkInterface.1.DeleteOnTermination=true&NetworkInterface.1.DeviceIndex=0"
      "&NetworkInterface.1.SecurityGroupId.1=sg-1&NetworkInterface.1.SecurityGroupId.2=sg-2"
      "&NetworkInterface.1.SubnetId=subnet-1&Placement.AvailabilityZone=us-east-1a"
      "&TagSpecification.1.ResourceType=instance&TagSpecification.1.Tag.1.Key=a%26b"
      "&TagSpecification.1.Tag.1.Value=&TagSpecification.2.ResourceType=volume"
      "&TagSpecification.2.Tag.1.Key=a%26b&TagSpecification.2.Tag.1.Value="
      "&UserData=IyE%2BPw%3D%3D&Version=2016-11-15");
  CHECK_CONTAINS(test.header(1), "Credential=fixed-key-id/");
  CHECK_CONTAINS(test.header(1), "/us-east-1/ec2/aws4_request");
  CHECK_EQUAL(test.header(1, "x-amz-security-token"), "fixed-session");
}

CAF_TEST(a launch leaves out what is not set) {
  rig test{{launched}};
  value_of(test.run({.instance_type = "t",
                     .ami_id = "a",
                     .subnet = "s",
                     .security_groups = {"g"},
                     .requires_imdsv2 = false}));
  CHECK_EQUAL(test.body(0), "Action=RunInstances&ClientToken=token&ImageId=a&InstanceType=t"
                            "&MaxCount=1&MetadataOptions.HttpTokens=optional&MinCount=1"
                            "&SecurityGroupId.1=g&SubnetId=s&Version=2016-11-15");
}

CAF_TEST(unnamed volumes take the names that are free) {
  const auto asked = form_of(
      {.root_volume = {.device_name = "/dev/sdf1"}, .extra_volumes = {{1}, {1, "", "xvdg"}, {1}}});
  CHECK_EQUAL(asked.at("BlockDeviceMapping.2.DeviceName"), "/dev/sdh");
  CHECK_EQUAL(asked.at("BlockDeviceMapping.4.DeviceName"), "/dev/sdi");
  ec2::launch_spec full{.extra_volumes = std::vector<ec2::volume>(21)};
  CHECK_EQUAL(form_of(full).at("BlockDeviceMapping.21.DeviceName"), "/dev/sdz");
  full.extra_volumes.emplace_back();
  CAF_CHECK(aws::run_instances(full, "token").failed_with(fault::rejected));
}

CAF_TEST(a failed lookup of the image cannot have launched anything) {
  rig test{{error(500, "InternalError"), answer_to("DescribeImages"), hang_up}};
  const ec2::launch_spec spec{.root_volume = {20}};
  CAF_CHECK(test.run(spec).failed_with(fault::unreachable));
  CHECK_EQUAL(error_of(test.run(spec)).code, "InvalidAMIID.NotFound");
  CAF_CHECK(test.run(spec).failed_with(fault::unreachable));
  const std::string counted = "troupe_aws_requests_total DescribeImages ";
  CHECK_EQUAL(test.meter->counted, strings{counted + "500", counted + "200", counted + "none"});
}

CAF_TEST(describe reads every page and field) {
  const auto fields = "<ipAddress>a</ipAddress><privateIpAddress>b</privateIpAddress>"
                      "<dnsName>c</dnsName><privateDnsName>d</privateDnsName>"
                      "<launchTime>2024-01-02T03:04:05.000Z</launchTime>"
                      "<stateReason><message>e</message></stateReason>"
                      "<groupSet><item><groupId>sg-1</groupId></item></groupSet>"
                      "<tagSet><item><key>&lt;</key><value> </value></item></tagSet>";
  rig test{{answer_to("DescribeInstances",
                      reservations(instance_set("i-1", fields)) + xml("nextToken", "a/b")),
            answer_to("DescribeInstances", xml("nextToken", "c")),
            answer_to("DescribeInstances", reservations(instance_set("i-2")))}};
  const std::vector<ec2::instance> want{
      {"i-1", "pending", "e", "a", "b", "c", "d", "2024-01-02T03:04:05Z", {{"<", " "}}, {"sg-1"}},
      {"i-2", "pending"}};
  CAF_CHECK(value_of(test.describe()) == want);
  CHECK_EQUAL(test.body(1),
              "Action=DescribeInstances&Filter.1.Name=instance-id&Filter.1.Value.1=i-1"
              "&MaxResults=1000&NextToken=a%2Fb&Version=2016-11-15");
}

CAF_TEST(a stray or broken answer is not an empty list) {
  rig test{{respond(200, "<html/>"), respond(200, "<DescribeInstancesResponse><reservationSet>"),
            answer_to("DescribeInstances", reservations(instance_set("")))}};
  for (int each = 0; each < 3; ++each)
    CAF_CHECK(test.describe().failed_with(fault::unavailable));
}

CAF_TEST(the other calls have the parameters of the API) {
  rig test{{no_instances, answer_to("TerminateInstances"), answer_to("CreateTags"),
            answer_to("DeleteTags"), answer_to("ModifyInstanceAttribute")}};
  auto& api = test.api();
  // To EC2, these two would mean every instance and every tag.
  value_of(test.wait_for(api.describe(region, {})));
  value_of(test.wait_for(api.remove_tags(region, "i", {}, test.permit())));

  value_of(test.wait_for(api.find_by_tag(region, "k", R"(*?\)")));
  value_of(test.wait_for(api.terminate(region, "i", test.permit())));
  value_of(test.wait_for(api.add_tags(region, "i", {{"k", "v"}}, test.permit())));
  value_of(test.wait_for(api.remove_tags(region, "i", {"k"}, test.permit())));
  value_of(test.wait_for(api.set_security_groups(region, {.id = "i"}, {"a", "b"}, test.permit())));
  CHECK_CONTAINS(test.body(0), "Filter.1.Name=tag%3Ak&Filter.1.Value.1=%5C%2A%5C%3F%5C%5C&");
  CHECK_CONTAINS(test.body(1), "Action=TerminateInstances&InstanceId.1=i&V");
  CHECK_CONTAINS(test.body(2), "Action=CreateTags&ResourceId.1=i&Tag.1.Key=k&Tag.1.Value=v&V");
  CHECK_CONTAINS(test.body(3), "Action=DeleteTags&ResourceId.1=i&Tag.1.Key=k&V");
  CHECK_CONTAINS(test.body(4), "Attribute&GroupId.1=a&GroupId.2=b&InstanceId=i&V");
}

CAF_TEST(an error is classed by its code and not repeated) {
  const struct {
    int status;
    const char* code;
    fault want;
  } cases[] = {
      {503, "RequestLimitExceeded", fault::throttled},
      {400, "Throttling", fault::throttled},
      {400, "AuthFailure", fault::denied},
      {403, "UnauthorizedOperation", fault::denied},
      {400, "InvalidInstanceID.NotFound", fault::not_found},
      {404, "InvalidGroup.NotFound", fault::rejected},
      {400, "IdempotentParameterMismatch", fault::conflict},
      {409, "IdempotentInstanceTerminated", fault::rejected},
      {500, "InsufficientInstanceCapacity", fault::rejected},
      {500, "VcpuLimitExceeded", fault::rejected},
      {500, "InternalError", fault::unavailable},
      {400, "RequestTimeout", fault::unavailable},
  };
  for (const auto& [status, code, want] : cases) {
    rig test{{error(status, code)}};
    CAF_CHECK(error_of(test.run({})) == (failure{want, "why", code, "r-1"}));
  }
  rig proxied{{respond(404, "not here")}};
  CAF_CHECK(error_of(proxied.describe()) == (failure{fault::rejected, "AWS answered 404"}));
}

CAF_TEST(secrets that AWS quotes are hidden) {
  rig test{{error(400, "Bad", "fixed-key-id fixed-session password=1 cGFzc3dvcmQ9MQ==")}};
  CHECK_EQUAL(error_of(test.run({.user_data = "password=1"})).message,
              "[hidden] [hidden] [hidden] [hidden]");
}

CAF_TEST(nothing is sent without leadership or with a malformed region) {
  rig test{{}};
  for (const auto* bad : {"", "us-east", "US-EAST-1", "us-east-1a", "us--1", "-us-1", "us-east-",
                          "us-east-1\n", "a.invalid/us-east-1", "us-east-1.invalid"}) {
    const auto why = error_of(test.wait_for(test.api().describe(bad, {"i-1"})));
    CAF_CHECK(why.kind == fault::rejected);
    CHECK_EQUAL(why.code, "InvalidRegion");
  }
  test.fence->resign();
  CAF_CHECK(test.run({}).failed_with(fault::not_leader));
  CAF_CHECK(test.wait_for(test.api().terminate(region, "i", test.permit()))
                .failed_with(fault::not_leader));
  CHECK_EQUAL(test.server.request_lines(), strings{});
}

} // namespace aws_client_suite
