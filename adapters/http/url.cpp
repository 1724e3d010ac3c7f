#include "adapters/http/url.hpp"

#include "messages/base/numbers.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace troupe::http {
namespace {

std::string encoded(const std::string& text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

/// Boost wraps a number that is too large around, to some other port.
bool is_port(std::string_view digits) {
  return parse_number<std::uint16_t>(digits) > 0;
}

/// Boost stops reading the host and port where it sees fit, and takes the rest for the path.
bool has_stray_text(const boost::urls::url_view& parsed) {
  return !parsed.encoded_path().empty() && !parsed.encoded_path().starts_with('/');
}

/// Boost takes the host of `10.0.0.1.example.com` to be 10.0.0.1, unless a digit is encoded.
std::string with_host_as_name(std::string text) {
  constexpr std::string_view digit_escape = "%3";
  const auto parsed = boost::urls::parse_uri(text);
  if (parsed && parsed->host_type() == boost::urls::host_type::ipv4 && has_stray_text(*parsed))
    text.insert(static_cast<std::size_t>(parsed->encoded_host().data() - text.data()),
                digit_escape);
  return text;
}

std::string decoded(const std::string& text, bool is_plus_a_space) {
  const auto checked = boost::urls::make_pct_string_view(text);
  return checked ? checked->decode(boost::urls::encoding_opts{is_plus_a_space}) : text;
}

} // namespace

std::string percent_decoded(const std::string& text) {
  return decoded(text, false);
}

std::pair<std::string, parameters> split_target(const std::string& target) {
  const auto mark = target.find('?');
  std::vector<std::string> pieces;
  if (mark != std::string::npos)
    boost::split(pieces, target.substr(mark + 1), boost::is_any_of("&"));
  parameters query;
  for (const auto& piece : pieces)
    if (const auto equals = piece.find('='); equals != std::string::npos)
      query.emplace_back(decoded(piece.substr(0, equals), true),
                         decoded(piece.substr(equals + 1), true));
  return {target.substr(0, mark), std::move(query)};
}

result<url> url::parse(const std::string& text) {
  using boost::urls::scheme;
  const auto readable = with_host_as_name(text);
  const auto parsed = boost::urls::parse_uri(readable);
  // The text stays out of the message, since it may hold a password.
  if (!parsed || (parsed->scheme_id() != scheme::http && parsed->scheme_id() != scheme::https)
      || parsed->encoded_host().empty() || has_stray_text(*parsed)
      || (parsed->has_port() && !is_port(parsed->port())))
    return failure{fault::rejected, "it is not an http or https URL"};

  url parts;
  parts.is_secure = parsed->scheme_id() == scheme::https;
  parts.host = boost::to_lower_copy(parsed->host_address());
  const int default_port = parts.is_secure ? 443 : 80;
  parts.port = parsed->has_port() ? parsed->port_number() : default_port;
  parts.authority = std::string{parsed->encoded_host_and_port()};
  parts.authority.erase(0, readable.size() - text.size()); // The escape, if there is one.
  parts.target = std::string{parsed->encoded_target()};
  if (!parts.target.starts_with('/'))
    parts.target.insert(0, 1, '/');
  parts.credentials = parsed->userinfo();
  return parts;
}

std::string join_host_and_port(const std::string& host, const std::string& port) {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + port;
}

url url::below(const std::vector<std::string>& segments, const parameters& query) const {
  auto longer = *this;
  if (longer.target.ends_with('/'))
    longer.target.pop_back();
  for (const auto& segment : segments)
    longer.target += "/" + encoded(segment);
  char separator = '?';
  for (const auto& [name, value] : query)
    if (!value.empty())
      longer.target += std::exchange(separator, '&') + encoded(name) + "=" + encoded(value);
  return longer;
}

} // namespace troupe::http
