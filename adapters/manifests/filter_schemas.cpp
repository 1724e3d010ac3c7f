#include "adapters/manifests/route_schemas.hpp"

#include <fmt/core.h>

#include <set>

namespace troupe::manifests {
namespace {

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
      filter.reject(fmt::format("is a second {} filter, and there may be only one", type));
  }
  if (seen.contains("RequestRedirect") && seen.contains("URLRewrite"))
    filters.reject("must not have both RequestRedirect and URLRewrite");
}

void check_mirror_share(const field& mirror) {
  const auto share = mirror["fraction"];
  if (share && mirror["percent"])
    mirror.reject("must not have both percent and fraction");
  if (share && share["numerator"].integer() > share["denominator"].integer(100))
    share.reject("must not have a numerator above its denominator");
}

/// The filters that both kinds of route have, and `more`.
schema filters_with(std::vector<variant> more) {
  const auto share = record({required("numerator", integer(0)), {"denominator", integer(1)}});
  const auto mirror = record({required("backendRef", backend_reference()),
                              {"percent", integer(0, 100)},
                              {"fraction", share}})
                      & check_mirror_share;
  more.insert(more.begin(),
              {{"RequestHeaderModifier", {"requestHeaderModifier", header_changes()}},
               {"ResponseHeaderModifier", {"responseHeaderModifier", header_changes()}},
               {"RequestMirror", {"requestMirror", mirror}},
               {"ExtensionRef", {"extensionRef", local_reference()}}});
  return list_of(tagged_union(more), 0, 16) & check_repeated_filters;
}

} // namespace

schema http_filters() {
  return filters_with({
      {"RequestRedirect", {"requestRedirect", redirect()}},
      {"URLRewrite", {"urlRewrite", record({{"hostname", dns_name()}, {"path", path_change()}})}},
      {"CORS", {"cors", open_record()}},
  });
}

schema grpc_filters() {
  return filters_with({});
}

} // namespace troupe::manifests
