#include "adapters/manifests/route_schemas.hpp"

#include <fmt/core.h>

#include <set>

namespace troupe::manifests {
namespace {

struct variant {
  std::string_view type;
  member body;
};

/// A map whose `type` says which one other member it has.
schema tagged_union(const std::vector<variant>& variants) {
  std::vector<std::string_view> types;
  std::vector<member> members;
  for (const auto& each : variants) {
    types.push_back(each.type);
    members.push_back(each.body);
  }
  members.insert(members.begin(), required("type", one_of(types)));
  return record(members) & [variants](const field& given) {
    const auto type = given["type"].text();
    for (const auto& each : variants)
      if (const auto body = given[each.body.name]; static_cast<bool>(body) != (each.type == type))
        body.refuse(fmt::format("{} for type {}", body ? "must not be set" : "is required", type));
  };
}

schema header_changes() {
  const auto header = record({required("name", header_name()), required("value", text(1, 4096))});
  const auto headers = list_of(header, 0, 16) & unique_by("name");
  return record(
      {{"set", headers}, {"add", headers}, {"remove", list_of(text(), 0, 16) & distinct()}});
}

schema path_change() {
  return tagged_union({{"ReplaceFullPath", {"replaceFullPath", text(0, 1024)}},
                       {"ReplacePrefixMatch", {"replacePrefixMatch", text(0, 1024)}}});
}

schema redirect() {
  return record({{"scheme", one_of({"http", "https"})},
                 {"hostname", dns_name()},
                 {"path", path_change()},
                 {"port", port()},
                 {"statusCode", integer() & matching("^30[12378]$", "301, 302, 303, 307 or 308")}});
}

void check_repeated_filters(const field& filters) {
  std::set<std::string> seen;
  for (const auto& filter : filters.items()) {
    const auto type = filter["type"].text();
    if (!seen.insert(type).second && type != "RequestMirror" && type != "ExtensionRef")
      filter.refuse(fmt::format("is a second {} filter, and there may be only one", type));
  }
  if (seen.contains("RequestRedirect") && seen.contains("URLRewrite"))
    filters.refuse("must not have both RequestRedirect and URLRewrite");
}

} // namespace

schema http_filters() {
  const auto mirror = record({required("backendRef", backend_reference()),
                              {"percent", integer(0, 100)},
                              {"fraction", open_record()}});
  const auto filter = tagged_union({
      {"RequestHeaderModifier", {"requestHeaderModifier", header_changes()}},
      {"ResponseHeaderModifier", {"responseHeaderModifier", header_changes()}},
      {"RequestMirror", {"requestMirror", mirror}},
      {"RequestRedirect", {"requestRedirect", redirect()}},
      {"URLRewrite", {"urlRewrite", record({{"hostname", dns_name()}, {"path", path_change()}})}},
      {"ExtensionRef", {"extensionRef", local_reference()}},
      {"CORS", {"cors", open_record()}},
  });
  return list_of(filter, 0, 16) & check_repeated_filters;
}

} // namespace troupe::manifests
