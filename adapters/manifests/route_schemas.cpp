#include "adapters/manifests/route_schemas.hpp"

#include <fmt/core.h>

namespace troupe::manifests {
namespace {

std::string parent_of(const field& ref) {
  return fmt::format("{}/{}/{}/{}", ref["group"].text("gateway.networking.k8s.io"),
                     ref["kind"].text("Gateway"), ref["namespace"].text(), ref["name"].text());
}

/// A port does not tell two references apart in the standard channel.
void check_repeated_parents(const field& list) {
  const auto refs = list.items();
  for (auto later = refs.begin(); later != refs.end(); ++later)
    for (auto earlier = refs.begin(); earlier != later; ++earlier) {
      const auto one = (*earlier)["sectionName"].text();
      const auto other = (*later)["sectionName"].text();
      if (parent_of(*earlier) == parent_of(*later)
          && (one.empty() || other.empty() || one == other))
        later->refuse(
            fmt::format("names the same parent as {}, so each needs a sectionName of its own",
                        earlier->path()));
    }
}

void check_service_port(const field& ref) {
  if (ref["group"].text().empty() && ref["kind"].text("Service") == "Service" && !ref["port"])
    ref["port"].refuse("is required for a Service");
}

} // namespace

schema route_with(std::vector<member> members) {
  const auto parent = reference({{"sectionName", dns_name()}, {"port", port()}});
  members.insert(members.begin(), {"parentRefs", list_of(parent, 0, 32) & check_repeated_parents});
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

schema header_name() {
  static const auto form =
      text(1, 256)
      & matching("^[-A-Za-z0-9!#$%&'*+.^_`|~]+$", "letters, digits and any of !#$%&'*+-.^_`|~");
  return form;
}

} // namespace troupe::manifests
