#include "adapters/manifests/kinds.hpp"
#include "adapters/manifests/route_schemas.hpp"

namespace troupe::manifests {
namespace {

void check_method(const field& match) {
  static const std::string word = "[A-Za-z_][A-Za-z_0-9]*";
  static const auto service =
      matching("^\\.?" + word + "(\\." + word + ")*$", "a service's name, such as shop.v1.Cart");
  static const auto method = matching("^" + word + "$", "a method's name, such as AddItem");
  if (!match["service"] && !match["method"])
    match.reject("needs a service or a method");
  if (match["type"].text("Exact") != "Exact")
    return;
  if (match["service"])
    service(match["service"]);
  if (match["method"])
    method(match["method"]);
}

} // namespace

schema grpc_route_schema() {
  const auto method = record({{"type", one_of({"Exact", "RegularExpression"})},
                              {"service", text(0, 1024)},
                              {"method", text(0, 1024)}});
  const auto match = record({{"method", method & check_method}, {"headers", value_matches(4096)}});
  const auto rule = record({
      {"name", dns_name()},
      {"matches", list_of(match, 0, 64)},
      {"filters", grpc_filters()},
      {"backendRefs", weighted_backends({{"filters", grpc_filters()}})},
      {"sessionPersistence", session_persistence_schema()},
  });
  return route_with({{"hostnames", list_of(hostname(), 0, 16)},
                     {"rules", list_of(rule, 0, 16) & limit_matches(0) & distinct_rule_names()}});
}

} // namespace troupe::manifests
