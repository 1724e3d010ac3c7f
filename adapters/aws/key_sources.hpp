#pragma once

// The places from which a key can be fetched.

#include "adapters/aws/endpoints.hpp"
#include "adapters/aws/signer.hpp"
#include "adapters/http/client.hpp"
#include "adapters/http/renewing.hpp"

namespace troupe::aws {

using issued_key = http::renewing<access_key>::issue;

/// What fetching takes. It must outlive the tasks below.
struct host_environment {
  environment variables;
  service_endpoint sts;
  shared<http::tls_context> tls;
  std::string user_agent;
  std::shared_ptr<http::client> http;
  /// Knows no proxy.
  std::shared_ptr<http::client> direct_http;

  reply<http::response> send(http::request sent) const {
    sent.tls = tls;
    sent.headers["user-agent"] = user_agent;
    return http->send(std::move(sent));
  }
};

struct role {
  std::string arn;
  std::string session_name;
  std::string external_id;
  std::string duration_seconds;
};

/// A key that was written down, which is looked up again every few seconds in case it is rotated.
task<result<issued_key>> from_settings(access_key key);
task<result<issued_key>> from_process(std::string command_line);
task<result<issued_key>> from_container(const host_environment& around);
task<result<issued_key>> from_instance_role(const host_environment& around);

/// These two ask STS in `region`.
task<result<issued_key>> from_web_identity(const host_environment& around, std::string region,
                                           role wanted, std::string token_file);
task<result<issued_key>> assume_role(const host_environment& around, std::string region,
                                     role wanted, access_key caller);

} // namespace troupe::aws
