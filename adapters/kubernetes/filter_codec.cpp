// A route rule's filters, for OCI. Those that it has nothing like are only noted, by name.

#include "adapters/kubernetes/gateway_codecs.hpp"

#include <fmt/core.h>

namespace troupe::kubernetes {
namespace {

/// Each of these returns the field that cannot be honoured, if there is one.

std::optional<std::string> add_header_edits(json::view modifier, header_edit::side where,
                                            route_rule& rule) {
  for (const auto& header : modifier["set"].items())
    rule.header_edits.push_back({where, header["name"].text(), header["value"].text()});
  for (auto& name : modifier["remove"].texts())
    rule.header_edits.push_back({where, std::move(name), std::nullopt});
  return modifier["add"].items().empty() ? std::nullopt : std::optional<std::string>{".add"};
}

std::optional<std::string> add_redirect(json::view source, route_rule& rule) {
  const auto path = source["path"];
  auto& target = rule.redirection.emplace(
      redirect{source["scheme"].text(), source["hostname"].text(), source["port"].integer(),
               path["replaceFullPath"].text(), source["statusCode"].integer(302)});
  if (path && path["type"].text() != "ReplaceFullPath")
    return ".path.type " + path["type"].text();
  if (path && target.path.empty())
    target.path = "/";
  return std::nullopt;
}

std::optional<std::string> add_filter(json::view filter, route_rule& rule) {
  const auto type = filter["type"].text();
  if (type == "RequestHeaderModifier")
    return add_header_edits(filter["requestHeaderModifier"], header_edit::side::request, rule);
  if (type == "ResponseHeaderModifier")
    return add_header_edits(filter["responseHeaderModifier"], header_edit::side::response, rule);
  if (type == "RequestRedirect")
    return add_redirect(filter["requestRedirect"], rule);
  return "";
}

} // namespace

void decode_filters(json::view source, route_rule& rule) {
  const auto refuse = [&](const std::string& list, int index, json::view filter,
                          const std::string& field) {
    rule.unsupported_fields.push_back(
        fmt::format("{}[{}] ({}){}", list, index, filter["type"].text(), field));
  };
  for (int index = 0; const auto& filter : source["filters"].items()) {
    if (const auto field = add_filter(filter, rule))
      refuse("filters", index, filter, *field);
    ++index;
  }
  for (int backend = 0; const auto& ref : source["backendRefs"].items()) {
    for (int index = 0; const auto& filter : ref["filters"].items())
      refuse(fmt::format("backendRefs[{}].filters", backend), index++, filter, "");
    ++backend;
  }
}

} // namespace troupe::kubernetes
