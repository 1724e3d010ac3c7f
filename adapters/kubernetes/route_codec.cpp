#include "adapters/kubernetes/gateway_codecs.hpp"

#include <fmt/core.h>

namespace troupe::kubernetes {
namespace {

parent_ref decode_parent(json::view ref) {
  return {decode_group_kind(ref, gateway_group, "Gateway"),
          {ref["namespace"].text(), ref["name"].text()},
          ref["sectionName"].text(),
          ref["port"].maybe_integer()};
}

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

void note_filters(json::view filters, const std::string& path, route_rule& rule) {
  int index = 0;
  for (const auto& filter : filters.items())
    rule.unsupported_fields.push_back(
        fmt::format("{}filters[{}] ({})", path, index++, filter["type"].text()));
}

/// Any field that is not known here is refused, so that one from a newer CRD is never ignored.
void note_other_fields(json::view source, route_rule& rule) {
  for (const auto& [name, value] : source.members())
    if (name != "name" && name != "matches" && name != "backendRefs" && name != "filters" && value
        && (name != "timeouts" || !value.members().empty()))
      rule.unsupported_fields.push_back(name);
}

route_rule decode_rule(json::view source, const std::string& route_ns) {
  route_rule rule;
  if (auto matches = source["matches"].each(decode_match); !matches.empty())
    rule.matches = std::move(matches);
  note_filters(source["filters"], "", rule);
  note_other_fields(source, rule);
  for (const auto& ref : source["backendRefs"].items()) {
    note_filters(ref["filters"], fmt::format("backendRefs[{}].", rule.backends.size()), rule);
    rule.backends.push_back({{decode_group_kind(ref, "", "Service"),
                              {ref["namespace"].text(route_ns), ref["name"].text()}},
                             ref["port"].maybe_integer(),
                             ref["weight"].integer(1)});
  }
  return rule;
}

parent_status decode_parent_status(json::view entry) {
  return {decode_parent(entry["parentRef"]), entry["controllerName"].text(),
          decode_conditions(entry["conditions"]), entry.dump()};
}

void fill_route(json::view source, route& into) {
  const auto spec = source["spec"];
  into.parents = spec["parentRefs"].each(decode_parent);
  into.hostnames = spec["hostnames"].texts();
  into.rules =
      spec["rules"].each([&](json::view rule) { return decode_rule(rule, into.meta.key.ns); });
  if (into.rules.empty())
    into.rules.emplace_back();
  into.status = source["status"]["parents"].each(decode_parent_status);
}

json::value encode_parent_status(const parent_status& entry) {
  if (!entry.verbatim.empty())
    return json::value::verbatim(entry.verbatim);
  const auto& ref = entry.parent;
  return json::object{}
      .add("parentRef", json::object{}
                            .add("group", ref.type.group)
                            .add("kind", ref.type.kind)
                            .add_unless_empty("namespace", ref.key.ns)
                            .add("name", ref.key.name)
                            .add_unless_empty("sectionName", ref.section_name)
                            .add_if(ref.port.has_value(), "port", ref.port.value_or(0)))
      .add("controllerName", entry.controller_name)
      .add("conditions", encode_conditions(entry.conditions));
}

json::value encode_route_status(const route& subject) {
  return json::object{}.add("parents", json::array(subject.status, encode_parent_status));
}

} // namespace

codec http_route_codec() {
  auto routes = codec_for<http_route>(fill_route);
  routes.encode_status = encoder(encode_route_status);
  return routes;
}

} // namespace troupe::kubernetes
