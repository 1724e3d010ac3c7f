#define CAF_SUITE aws_access
#include "test/unit/support/checks.hpp"

#include "adapters/aws/endpoints.hpp"
#include "test/unit/support/aws_rig.hpp"

namespace aws_access_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace troupe::testing::aws_rig;

namespace {

const std::string far_off = "2200-01-01T00:00:00Z";

answer sts_key(const std::string& action, const std::string& id) {
  const auto key = xml("AccessKeyId", id) + xml("SecretAccessKey", "s") + xml("SessionToken", "t")
                   + xml("Expiration", far_off);
  return answer_to(action, xml(action + "Result", xml("Credentials", key)));
}

answer agent_key(const std::string& id, const std::string& expiry = far_off) {
  return respond(200, R"({"AccessKeyId":")" + id + R"(","SecretAccessKey":"s","Token":"t",)"
                          + R"("Expiration":")" + expiry + R"("})");
}

/// Only works out the address.
std::string ec2_host(const string_map& variables, const std::string& where = region,
                     const std::string& flag = "") {
  const auto config = value_of(aws::shared_config::read(only(variables)));
  const auto endpoint = value_of(aws::service_endpoint::find("ec2", flag, only(variables), config));
  return value_of(endpoint.in(where)).host;
}

} // namespace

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

} // namespace aws_access_suite
