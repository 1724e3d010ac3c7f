#include "adapters/oci/credentials.hpp"

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/oci/certificates.hpp"
#include "adapters/oci/errors.hpp"
#include "adapters/system/base64.hpp"

#include <algorithm>

namespace troupe::oci {
namespace {

constexpr duration config_file_reread = 10s;
constexpr duration renewal_margin = 5min;
constexpr duration metadata_timeout = 5s;
constexpr std::string_view token_prefix = "ST$";

failure blaming(const std::string& server, failure why) {
  why.message = server + ": " + why.message;
  return why;
}

task<result<std::string>> body_of(std::shared_ptr<http::client> http, http::request sent,
                                  std::string server) {
  const auto answer = co_await http->send(std::move(sent));
  if (!answer || !answer->is_success())
    co_return blaming(server, answer ? failure_from(*answer) : answer.error());
  co_return answer->body;
}

/// A token is a JWT, whose middle part says when it expires.
result<duration> life_left(const std::string& token) {
  auto parts = split(token, ".");
  if (parts.size() < 2)
    return failure{fault::unavailable, "the token is not a JWT"};
  auto& payload = parts[1];
  std::ranges::replace(payload, '-', '+');
  std::ranges::replace(payload, '_', '/');
  payload.append((4 - (payload.size() % 4)) % 4, '=');
  const auto claims = from_base64(payload);
  const auto expiry =
      claims ? json::decode(*claims, [](json::view root) { return root["exp"].wide_integer(); })
             : claims.error();
  if (!expiry)
    return failure{fault::unavailable, "the token's expiry cannot be read"};
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto latest = std::chrono::floor<std::chrono::seconds>(now + 24h).count();
  return std::max<duration>(
      std::chrono::seconds{std::clamp<std::int64_t>(*expiry, 0, latest)} - now, 0s);
}

result<issued_key> issue(const result<std::string>& token, const private_key& session_key) {
  const auto life = token ? life_left(*token) : token.error();
  if (!life)
    return life.error();
  // The floor keeps a wrong clock from making every request fetch a token.
  const auto renew_after = std::max<duration>({*life - renewal_margin, *life / 2, 1s});
  return issued_key{{std::string{token_prefix} + *token, session_key}, renew_after, *life};
}

task<result<issued_key>> read_key(profile_location where) {
  const auto read = read_profile(where);
  if (!read)
    co_return read.error();
  co_return issued_key{read->signer, config_file_reread};
}

// -- Instance principal ---------------------------------------------------------------------------

task<result<std::string>> read_metadata(std::shared_ptr<http::client> http,
                                        const instance_principal& where, const std::string& folder,
                                        const std::string& name) {
  return body_of(std::move(http),
                 {.address = where.metadata.below({folder, name}),
                  .headers = {{"authorization", "Bearer Oracle"}},
                  .tls = where.tls,
                  .timeout = metadata_timeout},
                 "instance metadata");
}

struct instance_identity {
  std::string certificate;
  std::string key;
  std::string intermediate;
};

result<http::request> federation_request(const instance_principal& where,
                                         const instance_identity& identity,
                                         const private_key& session_key) {
  const auto leaf = describe_instance_certificate(identity.certificate);
  const auto key = leaf ? private_key::from_pem(identity.key) : leaf.error();
  if (!key)
    return blaming("instance metadata", key.error());
  http::request sent{
      .method = "POST", .address = where.federation.below({"v1", "x509"}), .tls = where.tls};
  sent.body = json::object{}
                  .add("certificate", without_armour(identity.certificate))
                  .add("publicKey", without_armour(session_key.public_pem()))
                  .add("intermediateCertificates",
                       json::array(std::array{without_armour(identity.intermediate)}))
                  .add("fingerprintAlgorithm", "SHA256")
                  .str();
  sign(sent, {leaf->tenancy + "/fed-x509-sha256/" + leaf->fingerprint, *key},
       http_date(std::chrono::system_clock::now()), signed_headers::all_but_host);
  return sent;
}

/// The certificate is read each time, because the instance gets a new one every few hours.
task<result<issued_key>> federate(std::shared_ptr<http::client> http, instance_principal where) {
  instance_identity identity;
  const std::array files{std::pair{"cert.pem", &identity.certificate},
                         std::pair{"key.pem", &identity.key},
                         std::pair{"intermediate.pem", &identity.intermediate}};
  for (const auto& [name, content] : files) {
    const auto pem = co_await read_metadata(http, where, "identity", name);
    if (!pem)
      co_return pem.error();
    *content = *pem;
  }
  const auto session_key = private_key::generate();
  const auto sent = federation_request(where, identity, session_key);
  if (!sent)
    co_return sent.error();
  const auto body = co_await body_of(http, *sent, "the identity service");
  if (!body)
    co_return body.error();
  co_return issue(json::decode(*body, [](json::view root) { return root["token"].text(); }),
                  session_key);
}

// -- Workload identity ----------------------------------------------------------------------------

/// The answer is a JSON string, of base64, of a JSON object, whose token has a prefix already.
result<std::string> unwrap_workload_token(const std::string& body) {
  const auto encoded = json::decode(body, [](json::view root) { return root.text(); });
  const auto inner = encoded ? from_base64(*encoded) : encoded;
  auto token =
      inner ? json::decode(*inner, [](json::view root) { return root["token"].text(); }) : inner;
  if (!token)
    return blaming("workload identity", token.error());
  return token->erase(0, token_prefix.size());
}

task<result<issued_key>> exchange_token(std::shared_ptr<http::client> http,
                                        workload_identity where) {
  const auto account_token = read_file(where.token_file);
  if (!account_token)
    co_return account_token.error();
  const auto session_key = private_key::generate();
  http::request sent{.method = "POST",
                     .address = where.exchange.below({"resourcePrincipalSessionTokens"}),
                     .tls = where.tls};
  sent.headers["authorization"] = "Bearer " + trimmed(*account_token);
  sent.headers["content-type"] = "application/json";
  sent.body = json::object{}.add("podKey", session_key.public_pem()).str();
  const auto body =
      co_await body_of(http, sent, "workload identity, which needs an enhanced OKE cluster");
  co_return issue(body ? unwrap_workload_token(*body) : body, session_key);
}

} // namespace

key_source from_config_file(profile_location where) {
  return [where = std::move(where)] { return read_key(where); };
}

key_source from_instance_principal(std::shared_ptr<http::client> http, instance_principal where) {
  return [http = std::move(http), where = std::move(where)] { return federate(http, where); };
}

task<result<std::string>> read_instance_region(std::shared_ptr<http::client> http,
                                               instance_principal where) {
  auto region = co_await read_metadata(http, where, "instance", "region");
  if (!region)
    co_return region;
  // The two oldest regions give their short codes, and the rest their identifiers.
  const string_map short_codes{{"phx", "us-phoenix-1"}, {"iad", "us-ashburn-1"}};
  co_return find_or(short_codes, trimmed(*region), *region);
}

key_source from_workload_identity(std::shared_ptr<http::client> http, workload_identity where) {
  return [http = std::move(http), where = std::move(where)] { return exchange_token(http, where); };
}

} // namespace troupe::oci
