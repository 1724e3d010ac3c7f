#include "adapters/kubernetes/filter_codec.hpp"
#include "adapters/kubernetes/gateway_codecs.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/http_text.hpp"
#include "messages/kinds/routes.hpp"
#include "messages/oci/configuration.hpp"

#include <algorithm>
#include <charconv>

namespace troupe::kubernetes {
namespace {

match_type decode_match_type(const std::string& type) {
  if (type == "Exact")
    return match_type::exact;
  return type == "PathPrefix" ? match_type::prefix : match_type::regular_expression;
}

value_match decode_value_match(json::view test) {
  return {test["name"].text(), test["value"].text(), decode_match_type(test["type"].text("Exact"))};
}

route_match decode_match(json::view match) {
  return {.path = match["path"]["value"].text("/"),
          .path_type = decode_match_type(match["path"]["type"].text("PathPrefix")),
          .headers = match["headers"].each(decode_value_match),
          .query = match["queryParams"].each(decode_value_match),
          .method = match["method"].text()};
}

/// A pattern for a whole name, as it must be written within a longer one: without its anchors.
std::string as_part(const std::string& pattern) {
  std::string part;
  bool is_escaped = false;
  bool is_in_class = false;
  for (const char letter : pattern) {
    if (is_escaped || is_in_class || (letter != '^' && letter != '$'))
      part += letter;
    if (!is_escaped && (letter == '[' || letter == ']'))
      is_in_class = letter == '[';
    is_escaped = !is_escaped && letter == '\\';
  }
  return part.find('|') == std::string::npos ? part : "(?:" + part + ")";
}

/// A gRPC call is a POST to `/service/method`.
route_match decode_grpc_match(json::view source) {
  route_match match{.headers = source["headers"].each(decode_value_match)};
  const auto service = source["method"]["service"].text();
  const auto method = source["method"]["method"].text();
  if (service.empty() && method.empty())
    return match;
  match.path = (service.empty() ? "" : "/" + service) + "/" + method;
  if (source["method"]["type"].text("Exact") != "Exact") {
    match.path = (service.empty() ? ".*" : "/" + as_part(service)) + "/"
                 + (method.empty() ? ".*" : as_part(method));
    match.path_type = match_type::regular_expression;
  } else if (service.empty()) {
    match.path_type = match_type::ends_with;
  } else {
    match.path_type = method.empty() ? match_type::starts_with : match_type::exact;
  }
  return match;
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
      throw json::type_error{text + " is not a duration"};
    total += amount * unit->second;
    rest.remove_prefix(unit->first.size());
  }
  return total;
}

/// Without retries, both timeouts bound the same time.
std::int64_t decode_deadline(json::view timeouts, bool has_retries) {
  const auto request = milliseconds_in(timeouts["request"].text());
  const auto backend = has_retries ? 0 : milliseconds_in(timeouts["backendRequest"].text());
  return request == 0 || backend == 0 ? request + backend : std::min(request, backend);
}

/// The longest that a request with no deadline is to wait.
std::int64_t longest_wait(const boxed<retry_policy>& retry) {
  // `0s` asks for no timeout, and nothing can outlast a listener's longest idle timeout.
  if (!retry || retry->attempt_timeout_ms == 0)
    return std::int64_t{1000} * oci::longest_idle_seconds;
  const auto retries = std::clamp(retry->attempts, 0, retry_policy::most_attempts);
  return retry->attempt_timeout_ms
         + (retries * (retry->longest_backoff_ms() + retry->attempt_timeout_ms));
}

void add_timeouts(route_rule& rule, json::view timeouts) {
  if (auto retry = rule.retry.copy()) {
    retry->attempt_timeout_ms = milliseconds_in(timeouts["backendRequest"].text());
    rule.retry = std::move(retry);
  }
  rule.timeout_ms = decode_deadline(timeouts, rule.retry && rule.retry->attempts > 0);
  rule.has_deadline = rule.timeout_ms > 0;
  if (!rule.has_deadline && !timeouts.members().empty())
    rule.timeout_ms = longest_wait(rule.retry);
}

retry_policy decode_retry(json::view source) {
  retry_policy retry{.attempts = source["attempts"].integer(1)};
  for (const auto& code : source["codes"].items())
    retry.codes.insert(code.integer());
  if (source["backoff"])
    retry.backoff_ms = milliseconds_in(source["backoff"].text());
  return retry;
}

session_persistence decode_session(json::view source) {
  const bool uses_header = source["type"].text() == "Header";
  const auto cookie = source["cookie"];
  return {uses_header, (uses_header ? source["header"] : cookie)["name"].text(),
          cookie["path"].text("/"), source["absoluteTimeout"].maybe([](json::view each) {
            return milliseconds_in(each.text());
          }),
          cookie["lifetimeType"].text() == "Permanent"};
}

/// Such a field fails its rule, so that one from another CRD is never ignored.
std::vector<std::string> unknown_fields_in(json::view rule) {
  std::vector<std::string> names;
  const auto add_all_but = [&](std::initializer_list<std::string_view> known, json::view source,
                               const std::string& path) {
    for (const auto& [name, value] : source.members())
      if (value && !contains(known, name))
        names.push_back(path + name);
  };
  add_all_but(
      {"name", "matches", "backendRefs", "filters", "timeouts", "retry", "sessionPersistence"},
      rule, "");
  add_all_but({"attempts", "codes", "backoff"}, rule["retry"], "retry.");
  const auto session = rule["sessionPersistence"];
  add_all_but({"type", "absoluteTimeout", "cookie", "header"}, session, "sessionPersistence.");
  add_all_but({"name", "path", "lifetimeType"}, session["cookie"], "sessionPersistence.cookie.");
  add_all_but({"name"}, session["header"], "sessionPersistence.header.");
  return names;
}

route_rule decode_rule(json::view source, const route& owner) {
  const auto& ns = owner.meta.key.ns;
  const auto decode_filters = [&](json::view holder) {
    return holder["filters"].each([&](json::view filter) { return decode_filter(filter, ns); });
  };
  const auto decode_backend = [&](json::view ref) {
    return backend_ref{decode_ref(ref, ns, "Service"), ref["port"].maybe_integer(),
                       ref["weight"].integer(1), decode_filters(ref)};
  };
  route_rule rule{.backends = source["backendRefs"].each(decode_backend),
                  .filters = decode_filters(source),
                  .unknown_fields = unknown_fields_in(source),
                  .name = source["name"].text(),
                  .retry = source["retry"].maybe(decode_retry),
                  .session = source["sessionPersistence"].maybe(decode_session)};
  add_timeouts(rule, source["timeouts"]);
  if (auto matches =
          source["matches"].each(owner.traits().is_grpc() ? decode_grpc_match : decode_match);
      !matches.empty())
    rule.matches = std::move(matches);
  return rule;
}

std::string health_check_port_in(json::view annotations) {
  return trimmed(annotations["oke-gateway-api.jenyay.io/health-check-port"].text(
      annotations["oke-gateway-api.gemyago.github.io/nlb-udp-health-check-port"].text()));
}

/// Takes an entry of `managedFields`. A controller that makes routes is none of these.
bool is_by_manifest_tool(json::view entry) {
  const auto manager = to_lower(entry["manager"].text());
  return std::ranges::any_of(
      std::array{"kubectl", "helm", "argocd", "kustomize", "terraform", "pulumi", "kapp"},
      [&](const char* tool) { return manager.starts_with(tool); });
}

void fill_route(json::view source, route& into) {
  if (into.traits().is_udp())
    into.health_check_port = health_check_port_in(source["metadata"]["annotations"]);
  into.is_from_manifest =
      std::ranges::any_of(source["metadata"]["managedFields"].items(), is_by_manifest_tool);
  const auto spec = source["spec"];
  into.parents = spec["parentRefs"].each(decode_parent);
  into.hostnames = spec["hostnames"].texts();
  into.rules = spec["rules"].each([&](json::view rule) { return decode_rule(rule, into); });
  if (into.rules.empty())
    into.rules.emplace_back();
  into.status = decode_parent_entries(source["status"]["parents"], "parentRef");
}

json::value encode_parent(const parent_ref& ref) {
  return json::object{}
      .add("group", ref.type.group)
      .add("kind", ref.type.kind)
      .add_unless_empty("namespace", ref.key.ns)
      .add("name", ref.key.name)
      .add_unless_empty("sectionName", ref.section_name)
      .add_if(ref.port.has_value(), "port", ref.port.value_or(0));
}

bool has_only(json::view source, std::initializer_list<std::string_view> names) {
  return std::ranges::all_of(source.members(),
                             [&](const auto& member) { return contains(names, member.first); });
}

/// Keeping every entry's text would double what a route takes in memory.
bool has_unknown_fields(json::view entry, json::view ref) {
  const auto is_known_condition = [](json::view each) {
    return has_only(
        each, {"type", "status", "reason", "message", "observedGeneration", "lastTransitionTime"});
  };
  return !has_only(entry, {"parentRef", "ancestorRef", "controllerName", "conditions"})
         || !has_only(ref, {"group", "kind", "namespace", "name", "sectionName", "port"})
         || !std::ranges::all_of(entry["conditions"].items(), is_known_condition);
}

json::value encode_route_status(const route& subject) {
  return json::object{}.add("parents", encode_parent_entries(subject.status, "parentRef"));
}

} // namespace

parent_ref decode_parent(json::view ref) {
  return {decode_group_kind(ref, gateway_group, "Gateway"),
          {ref["namespace"].text(), ref["name"].text()},
          ref["sectionName"].text(),
          ref["port"].maybe_integer()};
}

std::vector<parent_status> decode_parent_entries(json::view list, const char* ref_name) {
  return list.each([&](json::view entry) {
    return parent_status{decode_parent(entry[ref_name]), entry["controllerName"].text(),
                         decode_conditions(entry["conditions"]),
                         has_unknown_fields(entry, entry[ref_name]) ? entry.dump() : ""};
  });
}

json::value encode_parent_entries(const std::vector<parent_status>& entries, const char* ref_name) {
  return json::array(entries, [&](const parent_status& entry) -> json::value {
    if (!entry.verbatim.empty())
      return json::value::verbatim(entry.verbatim);
    return json::object{}
        .add(ref_name, encode_parent(entry.parent))
        .add("controllerName", entry.controller_name)
        .add("conditions", encode_conditions(entry.conditions));
  });
}

std::vector<codec> route_codecs() {
  std::vector<codec> all;
  for_each_route_kind([&]<class Route>() {
    all.push_back(codec_for<Route>(fill_route));
    all.back().encode_status = encoder(encode_route_status);
    if (Route::kind_traits.is_stream())
      all.back().older_versions = {"v1alpha3", "v1alpha2"};
  });
  return all;
}

} // namespace troupe::kubernetes
