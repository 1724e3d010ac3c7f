#pragma once

// What the controller would do, found by letting its own actors do it in a dry run.

#include "actors/common/gateway_options.hpp"
#include "actors/runtime/offline_runtime.hpp"
#include "actors/runtime/options.hpp"
#include "adapters/plan/dry_run_cloud.hpp"
#include "adapters/plan/dry_run_edge.hpp"
#include "adapters/plan/inventory.hpp"
#include "adapters/views/proxy_split.hpp"
#include "adapters/views/unattached_routes.hpp"

namespace troupe::plan {

/// What `--live` reads.
struct live_state {
  objects_by_kind objects;
  /// For the kinds that are loaded on demand.
  std::function<result<shared<object>>(const kind&, const object_key&)> fetch;
  cloud_reader cloud;
  cloud_reader network_cloud;
  edge_reader edge;
};

struct plan_request {
  manifests::reading input;
  std::optional<live_state> live;
  /// The controller's options. The plan adds the clouds.
  gateway_options options;
  /// Adds to the actors of the Gateway API. May be unset.
  std::function<void(runtime_options&, gateway_options&)> extend;
  /// If unset, an offline plan assumes the fallback proxy, since the chart installs it. A live one
  /// goes by whether the proxy's Service is among the objects.
  std::optional<bool> has_fallback;
  /// The codec of each kind in the input.
  std::vector<kubernetes::codec> codecs = kubernetes::all_codecs();
};

/// The kinds that `live_state::objects` must hold. It may lack Pods altogether, since whoever plans
/// need not be allowed to list them.
std::vector<const kind*> kinds_to_list(const plan_request& request);

/// The options with every controller name that the plan answers to.
gateway_options extended_options(const plan_request& request);

struct planned_load_balancer {
  std::string id;
  std::vector<std::string> gateways;
  /// The load balancer as it was read, or nothing if it is to be created.
  std::optional<oci::configuration> before;
  oci::configuration after;
  oci::limits limits;
  views::proxy_split split;

  /// One that is yet to be created starts from nothing.
  oci::configuration start() const {
    return before.value_or(oci::configuration{.groups = oci::security_groups{}});
  }
};

struct planned_object {
  const kind* type = nullptr;
  /// The object in the cluster, or null if it is not there.
  shared<object> before;
  shared<object> after;
  std::vector<shown_condition> conditions;
};

struct rejected_object {
  /// The object's kind and name, such as "HTTPRoute shop/cart".
  std::string object;
  /// The object's file and line, or empty if it is not in the input.
  std::string origin;
  std::string reason;
  std::string message;
};

struct full_plan {
  bool is_live = false;
  rules::names naming;
  std::vector<planned_load_balancer> load_balancers;
  std::vector<dry_run_cloud::noted_write> writes;
  /// To security groups, firewalls and logs. They do not wait for those above.
  std::vector<dry_run_edge::noted_write> edge_writes;
  /// The objects that Troupe would write a status for.
  std::vector<planned_object> objects;
  std::vector<rejected_object> rejections;
  std::vector<std::string> notes;
  /// The routes whose rules are worth listing, if not all are: those laid over a live cluster.
  std::optional<std::set<route_id>> routes_in_question;
  /// For `explain`: what was not understood in the input, whether that is a note or a refusal.
  std::vector<std::string> caveats;
  /// For `explain`: the load balancers as they would end.
  std::vector<rules::snapshot> snapshots;
  std::vector<views::unattached_route> unattached_routes;
};

/// Fails if the cluster or OCI cannot be read.
result<full_plan> draw_up(plan_request request);

json::value to_json(const full_plan& whole);
std::string to_text(const full_plan& whole);

} // namespace troupe::plan
