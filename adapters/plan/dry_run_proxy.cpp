#include "adapters/plan/dry_run_proxy.hpp"

#include "messages/boards/fleet_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"

namespace troupe::plan {
namespace {

class dry_run_proxy_client final : public proxy_client {
public:
  secret issue(const secret& present, wall_time /*now*/) override {
    auto issued = present;
    issued.keys = {.expires_at = wall_time::max()};
    if (issued.authorities.pem.empty())
      issued.authorities = {"(to be issued)", ""};
    return issued;
  }

  reply<shared<object>> store(const kind& /*type*/, shared<object> whole,
                              write_permit /*permit*/) override {
    return {std::move(whole)};
  }

  /// The proxy is taken to load whatever is wanted, and to reach every pod.
  reply<proxy_state> ask(oci::backend /*status_address*/, shared<proxy_demand> demand) override {
    for (const auto& [port, pods] : demand->unproven)
      checks_.edit()[port].passing = pods;
    return {proxy_state{demand->wanted, checks_}};
  }

private:
  copy_on_write<checks_by_port> checks_;
};

object_key assume_service(inventory& stock) {
  service assumed;
  assumed.meta.key = {"(assumed)", "troupe-fallback"};
  assumed.ports = {{proxy_traffic_port, 443, "TCP", "", 30'443}, {proxy_status_port, 8080}};
  stock.objects[&service::type][assumed.meta.key] = share(assumed);
  return assumed.meta.key;
}

/// A cluster has a slice even for a Service with no pods, but a rendered chart has none.
void assume_pod(inventory& stock, const object_key& service_key) {
  auto& slices = stock.objects[&endpoint_slice::type];
  for (const auto& [key, each] : slices)
    if (object_key{key.ns, static_cast<const endpoint_slice&>(*each).service_name} == service_key)
      return;
  endpoint_slice pods;
  pods.meta.key = service_key;
  pods.service_name = service_key.name;
  pods.ports = {{proxy_traffic_port, 8443}, {proxy_status_port, 8080}};
  pods.endpoints = {{"192.0.2.1"}};
  slices[service_key] = share(pods);
  stock.notes.emplace_back("The fallback proxy is taken to have one pod, at 192.0.2.1.");
}

} // namespace

void add_dry_run_proxy(gateway_options& options, inventory& stock, std::optional<bool> is_wanted) {
  if (is_wanted == false)
    return;
  for (const auto& [key, each] : stock.objects[&service::type])
    if (static_cast<const service&>(*each).is_fallback)
      options.fallback = key;
  if (!options.fallback && is_wanted)
    options.fallback = assume_service(stock);
  if (options.fallback)
    assume_pod(stock, *options.fallback);
  options.proxy = std::make_shared<dry_run_proxy_client>();
}

} // namespace troupe::plan
