#include "adapters/kubernetes/gateway_codecs.hpp"
#include "adapters/system/system.hpp"
#include "messages/kinds/routes.hpp"

#include <algorithm>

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

/// Any field that is not known here is refused, so that one from a newer CRD is never ignored.
void note_other_fields(json::view source, route_rule& rule) {
  for (const auto& [name, value] : source.members()) {
    if (name == "name" || name == "matches" || name == "backendRefs" || name == "filters" || !value
        || (name == "timeouts" && value.members().empty()))
      continue;
    rule.unsupported_fields.push_back(name);
    if (name != "timeouts")
      rule.field_beyond_proxy = name;
  }
}

using match_decoder = route_match (*)(json::view);

route_rule decode_rule(json::view source, const std::string& route_ns, match_decoder decode) {
  route_rule rule{.name = source["name"].text()};
  if (auto matches = source["matches"].each(decode); !matches.empty())
    rule.matches = std::move(matches);
  decode_filters(source, rule);
  note_other_fields(source, rule);
  rule.backends = source["backendRefs"].each([&](json::view ref) {
    return backend_ref{decode_ref(ref, route_ns, "Service"), ref["port"].maybe_integer(),
                       ref["weight"].integer(1)};
  });
  decode_filters_for_proxy(source, rule);
  return rule;
}

std::string health_check_port_in(json::view annotations) {
  return trimmed(annotations["oke-gateway-api.jenyay.io/health-check-port"].text(
      annotations["oke-gateway-api.gemyago.github.io/nlb-udp-health-check-port"].text()));
}

void fill_route(json::view source, route& into) {
  const auto decode = &into.route_kind() == &grpc_route::type ? decode_grpc_match : decode_match;
  if (&into.route_kind() == &udp_route::type)
    into.health_check_port = health_check_port_in(source["metadata"]["annotations"]);
  const auto spec = source["spec"];
  into.parents = spec["parentRefs"].each(decode_parent);
  into.hostnames = spec["hostnames"].texts();
  into.rules = spec["rules"].each(
      [&](json::view rule) { return decode_rule(rule, into.meta.key.ns, decode); });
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
  return std::ranges::all_of(source.members(), [&](const auto& member) {
    return std::ranges::count(names, member.first) > 0;
  });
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
    if (route_id{Route::type.name}.is_stream())
      all.back().older_versions = {"v1alpha3", "v1alpha2"};
  });
  return all;
}

} // namespace troupe::kubernetes
