#include "adapters/manifests/route_schemas.hpp"

#include <fmt/core.h>

namespace troupe::manifests {
namespace {

void check_service_port(const field& ref) {
  if (ref["group"].text().empty() && ref["kind"].text("Service") == "Service" && !ref["port"])
    ref["port"].reject("is required for a Service");
}

} // namespace

schema route_with(std::vector<member> members) {
  const auto parent = reference({{"sectionName", dns_name()}, {"port", port()}});
  members.insert(members.begin(),
                 {"parentRefs", list_of(parent, 0, 32) & distinct_sections("parent")});
  members.push_back(experimental("useDefaultGateways"));
  const auto verdict = open_record(
      {{"parentRef", parent}, {"controllerName", text()}, {"conditions", conditions()}});
  return object_with(dns_name(), {required("spec", record(std::move(members))),
                                  {"status", open_record({{"parents", list_of(verdict)}})}});
}

schema backend_reference(std::vector<member> more) {
  more.insert(more.begin(), {"port", port()});
  return reference(std::move(more)) & check_service_port;
}

schema weighted_backends(std::vector<member> more) {
  more.insert(more.begin(), {"weight", integer(0, 1'000'000)});
  return list_of(backend_reference(std::move(more)), 0, 16);
}

schema duration_text() {
  return text() & matching("^([0-9]{1,5}(h|m|s|ms)){1,4}$", "a duration such as 30s or 1m30s");
}

schema session_persistence_schema() {
  const auto cookie = record({{"name", header_name()},
                              {"path", text(0, 1024)},
                              {"lifetimeType", one_of({"Permanent", "Session"})}});
  const auto check_parts = [](const field& session) {
    const bool uses_header = session["type"].text() == "Header";
    if (!session[uses_header ? "header" : "cookie"] || session[uses_header ? "cookie" : "header"])
      session.reject("must have either cookie or header, as its type says");
    if (session["cookie"]["lifetimeType"].text() == "Permanent" && !session["absoluteTimeout"])
      session.reject("needs absoluteTimeout for a Permanent cookie");
  };
  return record({{"type", one_of({"Cookie", "Header"})},
                 {"absoluteTimeout", duration_text()},
                 {"cookie", cookie},
                 {"header", record({required("name", header_name())})}})
         & check_parts;
}

schema header_name() {
  static const auto form =
      text(1, 256)
      & matching("^[-A-Za-z0-9!#$%&'*+.^_`|~]+$", "letters, digits and any of !#$%&'*+-.^_`|~");
  return form;
}

schema value_matches(std::size_t longest_value) {
  const auto match = record({{"type", one_of({"Exact", "RegularExpression"})},
                             required("name", header_name()),
                             required("value", text(1, longest_value))});
  return list_of(match, 0, 16) & unique_by("name");
}

schema distinct_rule_names() {
  // A rule with no name differs from all others by its place.
  return unique("name", [](const field& rule) { return rule["name"].text(rule.path()); });
}

schema limit_matches(std::size_t by_default) {
  return [by_default](const field& rules) {
    std::size_t count = 0;
    for (const auto& rule : rules.items())
      count += rule["matches"] ? rule["matches"].size() : by_default;
    if (count > 128)
      rules.reject(fmt::format("must have at most 128 matches in all, not {}", count));
  };
}

} // namespace troupe::manifests
