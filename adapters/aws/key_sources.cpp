#include "adapters/aws/key_sources.hpp"

#include "adapters/aws/query.hpp"
#include "adapters/json/reader.hpp"
#include "adapters/system/credential_plugins.hpp"
#include "adapters/system/first_of.hpp"

#include <algorithm>

namespace troupe::aws {
namespace {

constexpr duration settings_reread = 10s;
constexpr duration renewal_margin = 5min;
/// For a fetched key that does not say when it expires.
constexpr duration undated_renewal = 15min;
constexpr duration agent_timeout = 5s;

result<issued_key> issue(access_key key, const std::string& expiry) {
  if (key.id.empty() || key.secret.empty())
    return failure{fault::denied, "the answer holds no key"};
  const auto life = time_until(expiry);
  if (life == duration::max())
    return issued_key{std::move(key), undated_renewal};
  // The floor keeps a wrong clock from making every request fetch a key.
  return issued_key{std::move(key), std::max<duration>({life - renewal_margin, life / 2, 1s}),
                    life};
}

result<issued_key> issue_from_json(const result<std::string>& text, const char* token_member) {
  if (!text)
    return text.error();
  const auto issued = json::decode(*text, [&](json::view root) {
    return issue(
        {root["AccessKeyId"].text(), root["SecretAccessKey"].text(), root[token_member].text()},
        root["Expiration"].text());
  });
  return issued ? *issued : failure{fault::denied, "the answer is not a key in JSON"};
}

result<issued_key> blaming(const std::string& source, result<issued_key> issued) {
  if (!issued)
    return before_sending(source, issued.error());
  return issued;
}

/// An error's body stays out of the message, since it may quote a token.
task<result<std::string>> ask_agent(std::shared_ptr<http::client> http, http::request sent) {
  sent.timeout = agent_timeout;
  const auto answer = co_await http->send(std::move(sent));
  if (!answer)
    co_return answer.error();
  if (!answer->is_success())
    co_return failure{http::fault_of(answer->status),
                      "it answered " + std::to_string(answer->status)};
  co_return trimmed(answer->body);
}

task<result<std::string>> read_container_key(const host_environment& around) {
  const auto address = container_endpoint(around.variables);
  if (!address)
    co_return address.error();
  result<std::string> token = around.variables("AWS_CONTAINER_AUTHORIZATION_TOKEN");
  if (const auto file = around.variables("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); !file.empty())
    token = read_file(file);
  if (!token)
    co_return token;
  http::request sent{.address = *address, .tls = around.tls};
  if (!token->empty())
    sent.headers["authorization"] = trimmed(*token);
  co_return co_await ask_agent(around.http, sent);
}

task<result<std::string>> read_instance_key(const host_environment& around) {
  const auto service = metadata_endpoint(around.variables);
  if (!service)
    co_return service.error();
  http::request opening{.method = "PUT", .tls = around.tls};
  opening.address = service->below({"latest", "api", "token"});
  opening.headers["x-aws-ec2-metadata-token-ttl-seconds"] = "60";
  const auto token = co_await ask_agent(around.direct_http, opening);
  if (!token)
    co_return token;

  http::request reading{.tls = around.tls};
  reading.address = service->below({"latest", "meta-data", "iam", "security-credentials", ""});
  reading.headers["x-aws-ec2-metadata-token"] = *token;
  const auto role_name = co_await ask_agent(around.direct_http, reading);
  if (role_name.failed_with(fault::not_found))
    co_return failure{fault::denied, "the instance has no role"};
  if (!role_name)
    co_return role_name;

  // The name is not encoded, as the service would not decode one with `+`, `=`, `,` or `@`.
  reading.address.target += role_name->substr(0, role_name->find_first_of(" \r\n"));
  co_return co_await ask_agent(around.direct_http, reading);
}

form role_form(const std::string& action, const role& wanted) {
  form asked{{"Action", action},
             {"Version", "2011-06-15"},
             {"RoleArn", wanted.arn},
             {"RoleSessionName", first_of({wanted.session_name, "troupe"})},
             {"ExternalId", wanted.external_id},
             {"DurationSeconds", wanted.duration_seconds}};
  std::erase_if(asked, [](const auto& parameter) { return parameter.second.empty(); });
  return asked;
}

/// Without a `caller`, the request goes unsigned.
task<result<issued_key>> ask_sts(const host_environment& around, std::string region, form asked,
                                 access_key caller) {
  const auto endpoint = around.sts.in(region);
  if (!endpoint)
    co_return failure{fault::denied, "STS: " + endpoint.error().message};
  auto sent = query_request(*endpoint, asked);
  if (!caller.id.empty())
    sign(sent, caller, {"sts", region});
  const auto answer = co_await around.send(sent);
  const auto document = read_answer(answer, asked, caller);
  if (!document)
    co_return document.error();
  const auto path = asked.at("Action") + "Result/Credentials";
  const auto key = (*document)->document_element().first_element_by_path(path.c_str());
  co_return issue({key.child_value("AccessKeyId"), key.child_value("SecretAccessKey"),
                   key.child_value("SessionToken")},
                  key.child_value("Expiration"));
}

} // namespace

task<result<issued_key>> from_settings(access_key key) {
  if (key.id.empty() || key.secret.empty())
    co_return failure{fault::denied, "an access key needs both its ID and its secret"};
  co_return issued_key{std::move(key), settings_reread};
}

task<result<issued_key>> from_process(std::string command_line) {
  const command shell{{"/bin/sh", "-c", command_line}};
  const auto output = co_await run_off_the_loop(shell);
  co_return blaming("credential_process", issue_from_json(output, "SessionToken"));
}

task<result<issued_key>> from_container(const host_environment& around) {
  const auto text = co_await read_container_key(around);
  co_return blaming("the container endpoint", issue_from_json(text, "Token"));
}

task<result<issued_key>> from_instance_role(const host_environment& around) {
  const auto text = co_await read_instance_key(around);
  co_return blaming("instance metadata", issue_from_json(text, "Token"));
}

task<result<issued_key>> from_web_identity(const host_environment& around, std::string region,
                                           role wanted, std::string token_file) {
  if (wanted.arn.empty())
    co_return failure{fault::denied, "web identity needs AWS_ROLE_ARN, or a profile's role_arn"};
  const auto token = read_file(token_file);
  if (!token)
    co_return blaming("web identity", token.error());
  auto asked = role_form("AssumeRoleWithWebIdentity", wanted);
  asked.erase("ExternalId");
  asked["WebIdentityToken"] = trimmed(*token);
  co_return blaming("web identity", co_await ask_sts(around, region, asked, {}));
}

task<result<issued_key>> assume_role(const host_environment& around, std::string region,
                                     role wanted, access_key caller) {
  const auto issued = co_await ask_sts(around, region, role_form("AssumeRole", wanted), caller);
  co_return blaming("assuming " + wanted.arn, issued);
}

} // namespace troupe::aws
