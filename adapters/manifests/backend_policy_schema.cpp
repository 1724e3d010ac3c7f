#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/kinds.hpp"

namespace troupe::manifests {
namespace {

void refuse_any(const field& parent, std::initializer_list<const char*> names, const char* why) {
  for (const auto* name : names)
    if (parent[name])
      parent[name].refuse(why);
}

void check_health_check(const field& check) {
  constexpr int usual_interval = 10;
  if (check["protocol"].text() == "TCP")
    refuse_any(check, {"path", "expectedStatus", "plaintext"}, "is only for protocol HTTP");
  const auto interval = check["intervalSeconds"];
  if (const auto timeout = check["timeoutSeconds"];
      timeout && timeout.integer() >= (interval ? interval.integer() : usual_interval))
    timeout.refuse("must be less than intervalSeconds, which is 10 if unset");
}

void check_cookie(const field& cookie) {
  if (cookie["type"].text() != "Application")
    return;
  if (!cookie["name"])
    cookie.refuse("needs a name, for type Application");
  refuse_any(cookie, {"domain", "path", "maxAgeSeconds", "secure", "httpOnly"},
             "is only for type LoadBalancer");
}

schema health_check() {
  return record({required("protocol", one_of({"HTTP", "TCP"})),
                 {"port", port()},
                 {"path", text(1, 1024) & matching("^/[!-~]*$", "a path with no spaces")},
                 {"expectedStatus", integer(100, 599)},
                 {"plaintext", boolean()},
                 {"intervalSeconds", integer(1, 1800)},
                 {"timeoutSeconds", integer(1, 600)},
                 {"retries", integer(1, 10)}})
         & check_health_check;
}

schema cookie() {
  return record({{"type", one_of({"LoadBalancer", "Application"})},
                 {"name", text(1, 128) & matching("^[-A-Za-z0-9_.*]+$", "a cookie's name")},
                 {"domain", dns_name()},
                 {"path", text(1, 1024) & matching("^/[-A-Za-z0-9/._~%]*$", "a plain path")},
                 {"maxAgeSeconds", integer(1)},
                 {"secure", boolean()},
                 {"httpOnly", boolean()},
                 {"disableFallback", boolean()}})
         & check_cookie;
}

} // namespace

schema backend_policy_schema() {
  const auto target = record({{"group", one_of({""})},
                              {"kind", one_of({"Service"})},
                              required("name", object_name()),
                              {"sectionName", text(1, 253)}});
  const auto spec = record({
      required("targetRefs", list_of(target, 1, 16)),
      {"healthCheck", health_check()},
      {"algorithm", one_of({"RoundRobin", "LeastConnections", "IPHash"})},
      {"placement", one_of({"Auto", "Direct", "Proxy"})},
      {"cookiePersistence", cookie()},
  });
  return object_with(dns_name(), {required("spec", spec), {"status", open_record()}});
}

} // namespace troupe::manifests
