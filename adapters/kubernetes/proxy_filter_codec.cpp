// A route rule's filters and timeouts in full, as the fallback proxy carries them out.

#include "adapters/kubernetes/gateway_codecs.hpp"
#include "messages/oci/configuration.hpp"

#include <fmt/core.h>

#include <charconv>

namespace troupe::kubernetes {
namespace {

header_changes decode_changes(json::view modifier) {
  const auto pair_of = [](json::view header) {
    return std::pair{header["name"].text(), header["value"].text()};
  };
  return {modifier["remove"].texts(), modifier["set"].each(pair_of), modifier["add"].each(pair_of)};
}

path_change decode_path(json::view path) {
  if (path["type"].text() == "ReplacePrefixMatch")
    return {path["replacePrefixMatch"].text(), true};
  const auto whole = path["replaceFullPath"].text();
  return {whole.empty() ? "/" : whole};
}

cors_policy decode_cors(json::view source) {
  return {source["allowOrigins"].texts(),       source["allowMethods"].texts(),
          source["allowHeaders"].texts(),       source["exposeHeaders"].texts(),
          source["allowCredentials"].boolean(), source["maxAge"].integer(5)};
}

/// The API server allows up to four whole numbers, each with h, m, s or ms.
std::int64_t milliseconds_in(const std::string& text) {
  static const std::map<std::string_view, std::int64_t> units{
      {"h", 3'600'000}, {"m", 60'000}, {"s", 1000}, {"ms", 1}};
  std::int64_t total = 0;
  for (std::string_view rest = text; !rest.empty();) {
    int amount = 0;
    rest = {std::from_chars(rest.begin(), rest.end(), amount).ptr, rest.end()};
    const auto unit = units.find(rest.substr(0, rest.find_first_of("0123456789")));
    if (unit == units.end())
      throw json::type_error{"timeouts: " + text + " is not a duration"};
    total += amount * unit->second;
    rest.remove_prefix(unit->first.size());
  }
  return total;
}

/// With no retries, a request takes as long as its one call to a backend.
std::int64_t decode_timeout(json::view timeouts) {
  const auto request = milliseconds_in(timeouts["request"].text());
  const auto backend = milliseconds_in(timeouts["backendRequest"].text());
  // `0s` asks for none, and nothing can outlast a listener's longest idle timeout.
  if (request + backend == 0 && !timeouts.members().empty())
    return std::int64_t{1000} * oci::longest_idle_seconds;
  return request == 0 || backend == 0 ? request + backend : std::min(request, backend);
}

/// Each of these two returns whether it knows the filter.
bool add_modifier(json::view filter, header_modifiers& into) {
  const auto type = filter["type"].text();
  if (type == "RequestHeaderModifier")
    into.request = decode_changes(filter["requestHeaderModifier"]);
  else if (type == "ResponseHeaderModifier")
    into.response = decode_changes(filter["responseHeaderModifier"]);
  else
    return false;
  return true;
}

bool add_proxy_filter(json::view filter, rule_filters& into) {
  const auto type = filter["type"].text();
  if (type == "RequestRedirect") {
    into.path = filter["requestRedirect"]["path"].maybe(decode_path);
  } else if (type == "URLRewrite") {
    into.host = filter["urlRewrite"]["hostname"].text();
    into.path = filter["urlRewrite"]["path"].maybe(decode_path);
  } else if (type == "CORS") {
    into.cors = decode_cors(filter["cors"]);
  } else {
    return add_modifier(filter, into.headers);
  }
  return true;
}

} // namespace

void decode_filters_for_proxy(json::view source, route_rule& rule) {
  const auto add_each = [&](json::view owner, const std::string& path, auto add, auto& into) {
    for (int index = 0; const auto& filter : owner["filters"].items()) {
      if (!add(filter, into) && rule.field_beyond_proxy.empty())
        rule.field_beyond_proxy =
            fmt::format("{}filters[{}] ({})", path, index, filter["type"].text());
      ++index;
    }
  };
  rule_filters filters{.redirection = rule.redirection,
                       .timeout_ms = decode_timeout(source["timeouts"])};
  add_each(source, "", add_proxy_filter, filters);
  if (filters != rule_filters{})
    rule.filters = std::move(filters);

  for (std::size_t index = 0; const auto& ref : source["backendRefs"].items()) {
    header_modifiers headers;
    add_each(ref, fmt::format("backendRefs[{}].", index), add_modifier, headers);
    if (headers != header_modifiers{})
      rule.backends.at(index).headers = std::move(headers);
    ++index;
  }
}

} // namespace troupe::kubernetes
