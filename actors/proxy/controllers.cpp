#include "actors/proxy/controllers.hpp"

#include "messages/boards/grant_list.hpp"
#include "messages/boards/route_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/namespace.hpp"

namespace troupe {

void add_proxy(runtime_options& runtime, gateway_options options,
               std::shared_ptr<proxy_engine> engine) {
  runtime.watched = {&gateway_class::type,   &gateway::type,       &listener_set::type,
                     &reference_grant::type, &config_map::type,    &cluster_namespace::type,
                     &service::type,         &endpoint_slice::type};
  runtime.reported = {&route_report::type, &service_report::type, &proxy_table::type,
                      &grant_list::type, &table_grant::type};
  // The proxy carries no UDP, so that kind is a board that stays empty.
  for_each_route_kind([&]<class Route>() {
    (Route::kind_traits.is_udp() ? runtime.reported : runtime.watched).push_back(&Route::type);
  });
  const auto common = share(std::move(options));
  add_routes_and_policies(runtime, common);
  append(runtime.controllers,
         {service_controller(common), grant_list_controller(common, runtime.api),
          table_controller(common), engine_controller(common, std::move(engine))});
}

} // namespace troupe
