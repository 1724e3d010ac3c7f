#include "adapters/http/proxy.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>

#include <algorithm>

namespace troupe::http {
namespace {

namespace ip = boost::asio::ip;

std::string either_case(const environment& variables, const std::string& name) {
  const auto value = variables(name);
  return trimmed(value.empty() ? variables(boost::to_lower_copy(name)) : value);
}

std::optional<ip::address> as_address(const std::string& text) {
  boost::system::error_code invalid;
  const auto address = ip::make_address(text, invalid);
  return invalid ? std::nullopt : std::optional{address};
}

bool is_in_range(const ip::address& address, const std::string& range) {
  boost::system::error_code invalid;
  if (address.is_v4()) {
    const auto network = ip::make_network_v4(range, invalid);
    return !invalid
           && ip::network_v4{address.to_v4(), network.prefix_length()}.canonical()
                  == network.canonical();
  }
  const auto network = ip::make_network_v6(range, invalid);
  return !invalid
         && ip::network_v6{address.to_v6(), network.prefix_length()}.canonical()
                == network.canonical();
}

bool is_in_domain(std::string_view host, std::string domain) {
  if (domain.starts_with("*."))
    domain.erase(0, 1);
  return domain.starts_with('.') ? host.ends_with(domain)
                                 : host == domain || host.ends_with("." + domain);
}

bool is_excepted(const url& destination, const std::string& exception) {
  if (exception == "*")
    return true;
  if (const auto address = as_address(destination.host))
    return address == as_address(exception) || exception == destination.host_and_port()
           || is_in_range(*address, exception);
  return is_in_domain(destination.host, exception)
         || is_in_domain(destination.host_and_port(), exception);
}

} // namespace

result<proxy_rules> proxy_rules::from(const environment& variables) {
  const auto proxy_url = either_case(variables, "HTTPS_PROXY");
  if (proxy_url.empty())
    return proxy_rules{};
  auto rules = through(proxy_url);
  if (!rules)
    return failure{fault::rejected, "HTTPS_PROXY: " + rules.error().message};
  rules->exceptions = split(boost::to_lower_copy(either_case(variables, "NO_PROXY")), ",");
  return rules;
}

result<proxy_rules> proxy_rules::through(const std::string& proxy_url) {
  const bool has_scheme = proxy_url.find("://") != std::string::npos;
  const auto parsed = url::parse(has_scheme ? proxy_url : "http://" + proxy_url);
  if (!parsed || parsed->is_secure)
    return failure{fault::rejected, "the proxy must be an http:// URL"};
  return proxy_rules{*parsed, {}};
}

std::optional<url> proxy_rules::proxy_for(const url& destination) const {
  const auto address = as_address(destination.host);
  const bool is_local = destination.host == "localhost" || (address && address->is_loopback());
  if (!destination.is_secure || is_local || std::ranges::any_of(exceptions, [&](const auto& each) {
        return is_excepted(destination, each);
      }))
    return std::nullopt;
  return proxy;
}

} // namespace troupe::http
