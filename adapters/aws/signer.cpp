#include "adapters/aws/signer.hpp"

#include "adapters/system/system.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <span>

namespace troupe::aws {
namespace {

constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";

using digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string in_hex(const digest& hash) {
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

digest sha256(std::string_view text) {
  digest hash{};
  SHA256(bytes_of(text), text.size(), hash.data());
  return hash;
}

digest hmac(std::span<const unsigned char> key, std::string_view text) {
  digest hash{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(),
       hash.data(), nullptr);
  return hash;
}

digest derive_key(const std::string& secret, const std::string& day, const signing_scope& scope) {
  const auto seed = "AWS4" + secret;
  const auto for_day = hmac({bytes_of(seed), seed.size()}, day);
  return hmac(hmac(hmac(for_day, scope.region), scope.service), "aws4_request");
}

struct canonical_headers {
  std::string names;
  std::string lines;
};

canonical_headers covered_headers(const http::request& sent) {
  auto headers = sent.headers;
  headers.erase("user-agent"); // A proxy may change it.
  headers["host"] = sent.address.authority;
  if (!sent.body.empty())
    headers["content-length"] = std::to_string(sent.body.size());
  canonical_headers covered;
  for (const auto& [name, value] : headers) {
    covered.names.append(covered.names.empty() ? "" : ";").append(name);
    covered.lines += fmt::format("{}:{}\n", name, fmt::join(split(value, " "), " "));
  }
  return covered;
}

/// The path is encoded already, and every service but S3 wants it encoded again.
std::string canonical_path(const http::url& address) {
  return boost::urls::encode(address.target, boost::urls::unreserved_chars + '/');
}

} // namespace

void sign(http::request& sent, const access_key& key, const signing_scope& scope) {
  const auto time = fmt::format("{:%Y%m%dT%H%M%SZ}",
                                fmt::gmtime(std::chrono::system_clock::to_time_t(scope.when)));
  const auto day = time.substr(0, time.find('T'));
  sent.headers["x-amz-date"] = time;
  if (!key.session_token.empty())
    sent.headers["x-amz-security-token"] = key.session_token;

  const auto covered = covered_headers(sent);
  const auto canonical =
      fmt::format("{}\n{}\n\n{}\n{}\n{}", sent.method, canonical_path(sent.address), covered.lines,
                  covered.names, in_hex(sha256(sent.body)));
  const auto credential = fmt::format("{}/{}/{}/aws4_request", day, scope.region, scope.service);
  const auto to_sign =
      fmt::format("{}\n{}\n{}\n{}", algorithm, time, credential, in_hex(sha256(canonical)));
  sent.headers["authorization"] = fmt::format(
      "{} Credential={}/{}, SignedHeaders={}, Signature={}", algorithm, key.id, credential,
      covered.names, in_hex(hmac(derive_key(key.secret, day, scope), to_sign)));
}

} // namespace troupe::aws
