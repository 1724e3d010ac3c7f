#pragma once

// An AWS client that talks to a scripted server, and the answers to script it with.

#include "adapters/aws/api_client.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/loopback.hpp"

namespace troupe::testing::aws_rig {

inline const std::string region = "us-east-1";
inline const string_map fixed_key{{"AWS_ACCESS_KEY_ID", "fixed-key-id\n"},
                                  {"AWS_SECRET_ACCESS_KEY", "fixed-secret"},
                                  {"AWS_SESSION_TOKEN", "fixed-session"}};

inline std::string xml(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

inline answer answer_to(const std::string& action, const std::string& content = "") {
  return respond(200, xml(action + "Response", content));
}

inline answer error(int status, const std::string& code, const std::string& message = "why") {
  const auto inner = xml("Error", xml("Code", code) + xml("Message", message));
  return respond(status, xml("Response", xml("Errors", inner) + xml("RequestID", "r-1")));
}

inline const answer no_instances = answer_to("DescribeInstances");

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

} // namespace troupe::testing::aws_rig
