#define CAF_SUITE aws_client
#include "test/unit/support/checks.hpp"

#include "adapters/aws/api_client.hpp"
#include "adapters/aws/endpoints.hpp"
#include "adapters/aws/wire.hpp"
#include "test/unit/support/loopback.hpp"

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string region = "us-east-1";
const std::string far_off = "2200-01-01T00:00:00Z";
const string_map fixed_key{{"AWS_ACCESS_KEY_ID", "fixed-key-id\n"},
                           {"AWS_SECRET_ACCESS_KEY", "fixed-secret"},
                           {"AWS_SESSION_TOKEN", "fixed-session"}};

std::string xml(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

answer answer_to(const std::string& action, const std::string& content = "") {
  return respond(200, xml(action + "Response", content));
}

answer error(int status, const std::string& code, const std::string& message = "why") {
  const auto inner = xml("Error", xml("Code", code) + xml("Message", message));
  return respond(status, xml("Response", xml("Errors", inner) + xml("RequestID", "r-1")));
}

std::string instance_set(const std::string& id, const std::string& more = "") {
  const auto state = xml("instanceState", xml("name", "pending"));
  return xml("instancesSet", xml("item", xml("instanceId", id) + state + more));
}

std::string reservations(const std::string& content) {
  return xml("reservationSet", xml("item", content));
}

answer sts_key(const std::string& action, const std::string& id) {
  const auto key = xml("AccessKeyId", id) + xml("SecretAccessKey", "s") + xml("SessionToken", "t")
                   + xml("Expiration", far_off);
  return answer_to(action, xml(action + "Result", xml("Credentials", key)));
}

answer agent_key(const std::string& id, const std::string& expiry = far_off) {
  return respond(200, R"({"AccessKeyId":")" + id + R"(","SecretAccessKey":"s","Token":"t",)"
                          + R"("Expiration":")" + expiry + R"("})");
}

const answer no_instances = answer_to("DescribeInstances");
const answer launched = answer_to("RunInstances", instance_set("i-1"));

struct tally final : metrics {
  strings counted;

  void record(const metric& family, const string_map& labels, double /*value*/) override {
    counted.push_back(std::string{family.name} + " " + labels.at("action") + " "
                      + labels.at("code"));
  }
  void forget(const metric& /*family*/, const string_map& /*labels*/) override {}
};

/// One server stands in for EC2, STS, the container's agent and instance metadata.
struct rig : client_rig {
  loopback_server server;
  scratch_folder home;
  string_map variables;
  std::shared_ptr<tally> meter = std::make_shared<tally>();
  std::shared_ptr<ec2::compute> client;

  explicit rig(std::vector<answer> script, string_map given = fixed_key, server_options how = {})
      : server(std::move(script), std::move(how)), variables(std::move(given)) {
    variables.insert({{"HOME", home.path().string()},
                      {"AWS_ENDPOINT_URL", server.url()},
                      {"AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url()}});
  }
  ~rig() { loop.stop(); }

  ec2::compute& api() {
    if (!client)
      client = value_of(aws::make_client(loop, {.variables = only(variables), .meter = meter}));
    return *client;
  }

  result<std::vector<ec2::instance>> describe() {
    return wait_for(api().describe(region, {"i-1"}));
  }

  result<ec2::instance> run(ec2::launch_spec spec) {
    spec.region = region;
    return wait_for(api().run(std::move(spec), "token", permit()));
  }

  std::string body(std::size_t index) const { return server.requests().at(index).body; }

  std::string header(std::size_t index, const std::string& name = "authorization") const {
    return server.requests().at(index).headers[name];
  }
};

aws::form form_of(const ec2::launch_spec& spec) {
  return value_of(aws::run_instances(spec, "token"));
}

/// Only works out the address.
std::string ec2_host(const string_map& variables, const std::string& where = region,
                     const std::string& flag = "") {
  const auto config = value_of(aws::shared_config::read(only(variables)));
  const auto endpoint = value_of(aws::service_endpoint::find("ec2", flag, only(variables), config));
  return value_of(endpoint.in(where)).host;
}

} // namespace

// -- EC2 ------------------------------------------------------------------------------------------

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
  value_of(test.wait_for(api.set_security_groups(region, "i", {"a", "b"}, test.permit())));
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

// -- Endpoints ------------------------------------------------------------------------------------

CAF_TEST(each partition has its own domain) {
  CHECK_EQUAL(ec2_host({}, "us-gov-west-1"), "ec2.us-gov-west-1.amazonaws.com");
  CHECK_EQUAL(ec2_host({}, "cn-north-1"), "ec2.cn-north-1.amazonaws.com.cn");
  CHECK_EQUAL(ec2_host({}, "eusc-de-east-1"), "ec2.eusc-de-east-1.amazonaws.eu");
  CHECK_EQUAL(ec2_host({}, "us-isob-east-1"), "ec2.us-isob-east-1.sc2s.sgov.gov");
}

CAF_TEST(overrides have their order) {
  const scratch_folder home;
  home.write(".aws/config", "[default]\nendpoint_url = http://profile\n"
                            "s3 =\n  endpoint_url = http://s3\n"
                            "[profile b]\nendpoint_url = http://profile\nservices = mine\n"
                            "[services mine]\nec2 =\n  endpoint_url = http://services\n"
                            "sts =\n  endpoint_url = http://sts\n");
  string_map variables{{"HOME", home.path().string()}};
  CHECK_EQUAL(ec2_host(variables), "profile");
  variables["AWS_PROFILE"] = "b";
  CHECK_EQUAL(ec2_host(variables), "services");
  variables["AWS_ENDPOINT_URL"] = "http://general";
  CHECK_EQUAL(ec2_host(variables), "general");
  variables["AWS_ENDPOINT_URL_EC2"] = "http://own";
  CHECK_EQUAL(ec2_host(variables), "own");
  CHECK_EQUAL(ec2_host(variables, region, "http://flag"), "flag");
  variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "True";
  CHECK_EQUAL(ec2_host(variables), "ec2.us-east-1.amazonaws.com");
}

CAF_TEST(plain HTTP for credentials stays on the machine) {
  const auto allows = [](const char* url) {
    return bool{aws::container_endpoint(only({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", url}}))};
  };
  for (const auto* url : {"http://127.0.0.2:1/a", "http://[::1]/", "https://a.invalid"})
    CAF_CHECK(allows(url));
  for (const auto* url : {"http://a.invalid", "http://127.0.0.1.invalid", "http://192.0.2.1"})
    CAF_CHECK(!allows(url));
  CAF_CHECK(
      !aws::container_endpoint(only({{"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "@a.invalid"}})));
}

CAF_TEST(bad settings are refused by name) {
  const client_rig test;
  for (const auto* name : {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS", "AWS_CA_BUNDLE"})
    CHECK_CONTAINS(error_of(aws::make_client(test.loop, {only({{name, "absent"}})})).message, name);
}

CAF_TEST(the CA bundle is trusted) {
  const auto identity = self_signed();
  rig test{{no_instances}, fixed_key, {.tls = identity}};
  test.variables["AWS_CA_BUNDLE"] = test.home.write("ca.pem", identity.certificate);
  CAF_CHECK(test.describe());
}

// -- Credentials ----------------------------------------------------------------------------------

CAF_TEST(the first source that is set up is used and its key is kept) {
  const std::vector<answer> before_ec2[] = {
      {respond(200, "pass"), respond(200, "a+role\n"), agent_key("key-0")},
      {agent_key("key-1")},
      {},
      {sts_key("AssumeRoleWithWebIdentity", "key-3")},
      {}};
  for (std::size_t sources = 0; sources < std::size(before_ec2); ++sources) {
    auto script = before_ec2[sources];
    script.insert(script.end(), 2, no_instances);
    rig test{script, {}};
    const auto token_file = test.home.write("token", "proof\n");
    if (sources >= 1)
      test.variables.insert({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", test.server.url() + "/key"},
                             {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", token_file}});
    if (sources >= 2)
      test.home.write(".aws/credentials",
                      "[default]\naws_access_key_id=key-2\naws_secret_access_key=s");
    if (sources >= 3)
      test.variables.insert({{"AWS_WEB_IDENTITY_TOKEN_FILE", token_file}, {"AWS_ROLE_ARN", "r"}});
    if (sources >= 4)
      test.variables.insert({{"AWS_ACCESS_KEY_ID", "key-4"}, {"AWS_SECRET_ACCESS_KEY", "s"}});
    value_of(test.describe());
    value_of(test.describe());
    CHECK_CONTAINS(test.header(script.size() - 1), "=key-" + std::to_string(sources) + "/");

    if (sources == 0) {
      CHECK_EQUAL(
          test.server.request_lines(),
          strings{"PUT /latest/api/token", "GET /latest/meta-data/iam/security-credentials/",
                  "GET /latest/meta-data/iam/security-credentials/a+role", "POST /", "POST /"});
      CHECK_EQUAL(test.header(2, "x-aws-ec2-metadata-token"), "pass");
    } else if (sources == 1) {
      CHECK_EQUAL(test.header(0), "proof");
      CHECK_EQUAL(test.header(1, "x-amz-security-token"), "t");
    } else if (sources == 3) {
      CHECK_EQUAL(test.header(0), "");
      CHECK_EQUAL(test.body(0), "Action=AssumeRoleWithWebIdentity&RoleArn=r&RoleSessionName=troupe"
                                "&Version=2011-06-15&WebIdentityToken=proof");
    }
  }
}

CAF_TEST(roles are assumed in turn from files written on Windows) {
  const std::string name(80, 'p');
  rig test{{sts_key("AssumeRole", "inner"), sts_key("AssumeRole", "outer"), no_instances},
           {{"AWS_PROFILE", name}}};
  test.home.write(".aws/config",
                  "\xEF\xBB\xBF[profile " + name + "] ; note\r\nregion = eu-west-1\r\n"
                      + "role_arn = second # note\r\nsource_profile = b\r\n"
                      + "external_id = x#1\r\n\r\n[profile b]\r\nrole_arn = first\r\n"
                      + "source_profile = c\r\n[profile c]\r\naws_access_key_id=no");
  test.home.write(".aws/credentials",
                  "[c]\r\naws_access_key_id=own\r\naws_secret_access_key=s\r\n");
  value_of(test.describe());
  CHECK_CONTAINS(test.body(0), "RoleArn=first&");
  CHECK_CONTAINS(test.header(0), "=own/");
  CHECK_CONTAINS(test.header(0), "/eu-west-1/sts/");
  CHECK_CONTAINS(test.body(1), "ExternalId=x%231&RoleArn=second&");
  CHECK_CONTAINS(test.header(1), "=inner/");
  CHECK_CONTAINS(test.header(2), "=outer/");
}

CAF_TEST(a profile may name another source) {
  const struct {
    const char* keys;
    std::vector<answer> script;
  } cases[] = {
      {R"(credential_process = echo '{"AccessKeyId":"it","SecretAccessKey":"s"}')", {}},
      {"role_arn=r\nweb_identity_token_file=/dev/null",
       {sts_key("AssumeRoleWithWebIdentity", "it")}},
      {"role_arn=r\ncredential_source=EcsContainer", {agent_key("a"), sts_key("AssumeRole", "it")}},
      {"role_arn=r\nsource_profile=default\naws_access_key_id=a\naws_secret_access_key=s",
       {sts_key("AssumeRole", "it")}},
  };
  for (auto [keys, script] : cases) {
    script.push_back(no_instances);
    rig test{script, {}};
    test.variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = test.server.url();
    test.home.write(".aws/config", std::string{"[default]\n"} + keys);
    value_of(test.describe());
    CHECK_CONTAINS(test.header(script.size() - 1), "=it/");
  }
}

CAF_TEST(a broken source says why and leads to no other) {
  const struct {
    const char* config;
    string_map variables;
    const char* want;
  } cases[] = {
      {"", {{"AWS_EC2_METADATA_DISABLED", "true"}}, "AWS_EC2_METADATA_DISABLED"},
      {"", {{"AWS_ACCESS_KEY_ID", "a"}}, "its secret"},
      {"", {{"AWS_WEB_IDENTITY_TOKEN_FILE", "/dev/null"}}, "AWS_ROLE_ARN"},
      {"", {{"AWS_PROFILE", "absent"}}, "no profile named absent"},
      {"[default]\nsso_session=a", {}, "SSO"},
      {"[default]\nrole_arn=r\nsource_profile=default", {}, "leads back"},
      {"[default]\nrole_arn=r\ncredential_source=Other", {}, "credential_source"},
      {"[default]\ncredential_process=echo words", {}, "not a key in JSON"},
  };
  for (const auto& [config, variables, want] : cases) {
    rig test{{}, variables};
    test.home.write(".aws/config", config);
    const auto why = error_of(test.describe());
    CAF_CHECK(why.kind == fault::denied);
    CHECK_EQUAL(why.code, "NoCredentials");
    CHECK_CONTAINS(why.message, want);
    CHECK_EQUAL(test.server.request_lines(), strings{});
  }
}

CAF_TEST(a failure of STS cannot have launched anything) {
  rig test{{error(500, "InternalFailure"), error(400, "InvalidIdentityToken", "the-web-token")},
           {{"AWS_ROLE_ARN", "r"}}};
  test.variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = test.home.write("token", "the-web-token");
  CAF_CHECK(test.run({}).failed_with(fault::unreachable));
  CHECK_EQUAL(to_string(error_of(test.run({}))),
              "InvalidIdentityToken: no credentials: web identity: [hidden] (request id r-1)");
}

CAF_TEST(an expired key is read anew and the call repeated once) {
  const auto expired = error(400, "RequestExpired");
  rig test{{no_instances, expired, no_instances, expired, expired}, {}};
  const std::string keys = "[default]\naws_secret_access_key=s\naws_access_key_id=";
  test.home.write(".aws/credentials", keys + "old");
  value_of(test.describe());
  test.home.write(".aws/credentials", keys + "new");
  value_of(test.describe());
  CHECK_CONTAINS(test.header(2), "=new/");

  // A file that is caught half written does not lead to the instance's role.
  test.home.write(".aws/credentials", "");
  CAF_CHECK(test.describe().failed_with(fault::denied));
  CHECK_EQUAL(test.server.request_lines(), strings(5, "POST /"));
  CHECK_CONTAINS(test.header(4), "=new/");
}
