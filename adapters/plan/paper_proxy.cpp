#include "adapters/plan/paper_proxy.hpp"

namespace troupe::plan {
namespace {

class paper_keeper final : public proxy_keeper {
public:
  secret issue(const secret& present, wall_time /*now*/) override {
    auto issued = present;
    issued.keys = {.expires_at = wall_time::max()};
    if (issued.authorities.pem.empty())
      issued.authorities = {"(to be issued)", ""};
    return issued;
  }

  reply<shared<object>> store(secret whole, write_permit /*permit*/) override {
    return {shared<object>{share(std::move(whole))}};
  }

  reply<generations> ask(oci::backend /*status_address*/, std::string /*load_balancer_id*/,
                         const generations& wanted) override {
    return {wanted};
  }
};

object_key assume_proxy(inventory& stock) {
  service front;
  front.meta.key = {"(assumed)", "troupe-fallback"};
  front.ports = {{proxy_traffic_port, 443, "TCP", "", 30'443}, {proxy_status_port, 8080}};
  endpoint_slice pods;
  pods.meta.key = front.meta.key;
  pods.service_name = front.meta.key.name;
  pods.ports = {{proxy_traffic_port, 8443}, {proxy_status_port, 8080}};
  pods.endpoints = {{"192.0.2.1"}};
  stock.objects[&service::type][front.meta.key] = share(front);
  stock.objects[&endpoint_slice::type][pods.meta.key] = share(pods);
  stock.notes.emplace_back("The fallback proxy is taken to have one pod, at 192.0.2.1.");
  return front.meta.key;
}

} // namespace

void add_paper_proxy(gateway_options& options, inventory& stock, std::optional<bool> is_wanted) {
  if (is_wanted == false)
    return;
  for (const auto& [key, each] : stock.objects[&service::type])
    if (static_cast<const service&>(*each).is_fallback)
      options.fallback = key;
  if (!options.fallback && is_wanted)
    options.fallback = assume_proxy(stock);
  options.keeper = std::make_shared<paper_keeper>();
}

} // namespace troupe::plan
