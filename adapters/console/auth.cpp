#include "adapters/console/auth.hpp"

#include "adapters/console/responses.hpp"
#include "adapters/system/system.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <openssl/crypto.h>

#include <algorithm>
#include <arpa/inet.h>

namespace troupe::console {
namespace {

constexpr std::size_t shortest_token = 16;

/// `authority` is a host and perhaps a port. Any port will do, since a port-forward changes it.
bool is_loopback(const std::string& authority) {
  const auto parsed = http::url::parse("http://" + authority);
  if (!parsed || !parsed->credentials.empty())
    return false;
  in_addr address{};
  if (inet_pton(AF_INET, parsed->host.c_str(), &address) == 1)
    return ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
  return parsed->host == "localhost" || parsed->host == "::1";
}

/// Behind a proxy that ends TLS, the page's own origin is https.
bool is_own_origin(const std::string& origin, const std::string& host) {
  return boost::iequals(origin, "http://" + host) || boost::iequals(origin, "https://" + host);
}

result<std::string> read_token(const std::string& file) {
  const auto content = read_text(file);
  if (!content)
    return content.error();
  auto token = trimmed(*content);
  const auto is_visible = [](unsigned char letter) { return letter > ' ' && letter < 0x7f; };
  if (token.size() < shortest_token || !std::ranges::all_of(token, is_visible))
    return failure{fault::rejected,
                   file + " must hold one token of at least 16 ASCII characters, with no spaces"};
  return token;
}

bool bears_token(const http::incoming_request& request, const std::string& token_file) {
  constexpr std::string_view scheme = "Bearer ";
  const auto authorization = request.header("authorization");
  const auto token = read_token(token_file);
  if (!token || !boost::istarts_with(authorization, scheme))
    return false;
  const auto offered = trimmed(authorization.substr(scheme.size()));
  return offered.size() == token->size()
         && CRYPTO_memcmp(offered.data(), token->data(), offered.size()) == 0;
}

} // namespace

result<access_rules> access_rules_for(const std::string& address, const std::string& token_file) {
  const access_rules rules{is_loopback(address.substr(0, address.rfind(':'))), token_file};
  if (token_file.empty() && !rules.listens_on_loopback)
    return failure{fault::rejected,
                   "console-address: " + address
                       + " is not a loopback address, so console-token-file is required"};
  if (token_file.empty())
    return rules;
  const auto token = read_token(token_file);
  if (!token)
    return failure{fault::rejected, "console-token-file: " + token.error().message};
  return rules;
}

std::optional<http::response>
check_access(const access_rules& rules, const http::incoming_request& request, bool needs_token) {
  // A page from elsewhere can point its own name at 127.0.0.1, but cannot change the Host it sends.
  // On other addresses any name may lead here, and the token keeps such a page out.
  const auto host = request.header("host");
  if (rules.listens_on_loopback && !is_loopback(host))
    return error_response(403, "the Host header must name localhost or a loopback address");
  if (request.headers.contains("origin") && !is_own_origin(request.header("origin"), host))
    return error_response(403, "requests from pages of another origin are refused");
  if (!needs_token || rules.token_file.empty() || bears_token(request, rules.token_file))
    return std::nullopt;
  auto rejected = error_response(401, "the console's bearer token is missing or wrong");
  rejected.headers["www-authenticate"] = "Bearer";
  return rejected;
}

} // namespace troupe::console
