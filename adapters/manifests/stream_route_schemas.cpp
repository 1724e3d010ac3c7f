#include "adapters/manifests/kinds.hpp"
#include "adapters/manifests/route_schemas.hpp"

#include <sys/socket.h>

namespace troupe::manifests {
namespace {

void check_backends(const field& rule) {
  if (rule["backendRefs"].items().empty())
    rule.reject("needs backendRefs");
}

void check_rules(const field& route) {
  if (!route["spec"]["rules"])
    route["spec"].reject("needs rules");
}

void check_hostnames(const field& route) {
  if (!route["spec"]["hostnames"])
    route["spec"].reject("needs hostnames");
  for (const auto& name : route["spec"]["hostnames"].items())
    if (is_ip_address(name.text(), AF_INET))
      name.reject("must not be an IP address");
}

member one_rule() {
  const auto rule = record({{"name", dns_name()}, {"backendRefs", weighted_backends()}});
  return {"rules", list_of(rule & check_backends, 1, 1)};
}

} // namespace

schema stream_route_schema() {
  return route_with({one_rule()}) & check_rules;
}

schema tls_route_schema() {
  return route_with({{"hostnames", list_of(hostname(), 1, 1024)}, one_rule()}) & check_rules
         & check_hostnames;
}

} // namespace troupe::manifests
