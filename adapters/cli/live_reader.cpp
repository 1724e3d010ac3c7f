#include "adapters/cli/live_reader.hpp"

#include "adapters/kubernetes/api_client.hpp"
#include "adapters/takeover/takeover.hpp"

namespace troupe::cli {
namespace {

constexpr int page_size = 500;

failure explained(const failure& why, const std::string& attempt) {
  return {why.kind, attempt + ": " + to_string(why)};
}

} // namespace

result<std::string> live_reader::connect() {
  const auto how = find_cluster(given_);
  if (!how)
    return how.error();
  const auto api = kubernetes::make_client(loop_, *how, {every_codec(), {}, user_agent});
  if (!api)
    return api.error();
  api_ = *api;
  namespaces_ = watched_namespaces(given_, own_namespace(given_, *how));
  return how->ns;
}

result<plan::live_state> live_reader::read(const std::vector<const kind*>& kinds,
                                           const std::function<void(const kind&)>& on_kind) {
  plan::live_state state{
      .fetch = [this](const kind& type, const object_key& key) { return fetch(type, key); },
      .cloud = reader_of(&oci::clouds::load_balancers),
      .network_cloud = reader_of(&oci::clouds::network),
      .edge = edge_reader()};
  for (const auto* type : kinds) {
    if (on_kind)
      on_kind(*type);
    const auto listed = list_everywhere(*type, state.objects[type]);
    if (listed.failed_with(fault::denied) && type == &pod::type)
      state.objects.erase(type);
    else if (!listed)
      return explained(listed.error(), "cannot list " + std::string{type->plural});
  }
  return state;
}

const result<oci::clouds>& live_reader::clouds() {
  if (!clouds_)
    clouds_ = connect_to_oci(loop_, given_, std::make_shared<no_metrics>(), oci_timeout_);
  return *clouds_;
}

result<done> live_reader::list_everywhere(const kind& type, object_map& into) {
  for (const auto& ns :
       type.namespaced && !namespaces_.empty() ? namespaces_ : std::vector<std::string>{""})
    if (auto listed = list({&type, ns}, into); !listed)
      return listed;
  return done{};
}

result<done> live_reader::list(const scope& where, object_map& into) {
  std::string continue_token;
  do {
    const auto page = http::wait_for(loop_, api_->list(where, {page_size, continue_token}));
    // A kind whose CRD is not installed has no objects.
    if (page.failed_with(fault::not_found) && !where.type->built_in)
      break;
    if (!page)
      return page.error();
    for (const auto& each : page->objects)
      if (each->is_of_interest())
        into[each->meta.key] = each;
    continue_token = page->continue_token;
  } while (!continue_token.empty());
  return done{};
}

result<shared<object>> live_reader::fetch(const kind& type, const object_key& key) {
  auto found = http::wait_for(loop_, api_->get(type, key));
  if (found.failed_with(fault::not_found))
    return {nullptr};
  return found ? found
               : explained(found.error(),
                           "cannot read " + std::string{type.name} + " " + to_string(key));
}

plan::cloud_reader live_reader::reader_of(std::shared_ptr<oci::cloud> oci::clouds::* member) {
  const auto api = std::mem_fn(member);
  return {reading(api, &oci::cloud::get), reading(api, &oci::cloud::list),
          reading(api, &oci::cloud::find_reserved_ip)};
}

plan::edge_reader live_reader::edge_reader() {
  const auto network = [](const oci::clouds& all) { return all.edge.network; };
  const auto firewalls = [](const oci::clouds& all) { return all.edge.firewalls; };
  const auto logging = [](const oci::clouds& all) { return all.edge.logging; };
  return {reading(network, &oci::virtual_network::get_subnet),
          reading(network, &oci::virtual_network::list_groups),
          reading(network, &oci::virtual_network::list_rules),
          reading(network, &oci::virtual_network::get_security_list),
          reading(firewalls, &oci::firewall_service::list_firewalls),
          reading(logging, &oci::logging_service::list_logs)};
}

plan::plan_request plan_request_from(const config::settings& given) {
  plan::plan_request request{.options = gateway_options_from(given),
                             .has_fallback = given.has_fallback,
                             .codecs = every_codec()};
  if (given.takes_over)
    request.extend = [](runtime_options& runtime, gateway_options& gateways) {
      takeover::enable(runtime, gateways, takeover::purpose::plan);
    };
  return request;
}

} // namespace troupe::cli
