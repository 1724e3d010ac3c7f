#include "adapters/plan/plan.hpp"

#include "actors/gateway/controllers.hpp"
#include "actors/gateway/proxy_use.hpp"
#include "actors/load_balancer/display.hpp"
#include "actors/rules/core/conditions.hpp"
#include "adapters/plan/dry_run_proxy.hpp"
#include "adapters/system/spelling.hpp"
#include "adapters/views/problems.hpp"

#include <algorithm>

namespace troupe::plan {
namespace {

/// Pods come and go, and offline they are not even known, so having none refuses nothing.
constexpr std::string_view no_endpoints = "NoReadyEndpoints";

bool sends_to_nodes(const rules::snapshot& site) {
  return site.supply && site.supply->nodes;
}

views::proxy_split split_on(const rules::snapshot& site) {
  const bool may_have_proxy = site.serving && site.supply->proxy;
  return may_have_proxy ? views::split_of(site, rules::assess(site)) : views::proxy_split{};
}

/// Manifests hold only some of a class's Gateways, so its list of them would mislead.
offline_result without_proxy_use(offline_result actor) {
  if (const auto* const as_class = dynamic_cast<const gateway_class*>(actor.subject.get())) {
    auto edited = *as_class;
    std::erase_if(edited.conditions,
                  [](const auto& each) { return each.type == proxy_use_condition; });
    std::erase_if(actor.conditions,
                  [](const auto& each) { return each.state.type == proxy_use_condition; });
    actor.subject = share(std::move(edited));
  }
  return actor;
}

class plan_builder {
public:
  plan_builder(const plan_request& request, const inventory& stock, const dry_run_cloud& cloud)
      : request_(request),
        stock_(stock),
        cloud_(cloud),
        drawn_{.is_live = request.live.has_value(),
               .naming = request.options.naming,
               .notes = request.input.notes,
               .caveats = request.input.notes} {
    append(drawn_.notes, stock.notes);
    if (request.live && !request.input.objects.empty())
      drawn_.routes_in_question.emplace();
  }

  void add(const offline_result& actor) {
    if (const auto shown = std::dynamic_pointer_cast<const load_balancer_debug_state>(actor.shown))
      drawn_.snapshots.push_back(shown->known);
    if (const auto told = std::dynamic_pointer_cast<const notes_debug_state>(actor.shown))
      append(drawn_.notes, told->notes);
    const auto before = live_version_of(actor);
    if (!before && origin_of(actor).empty())
      return;
    if (!actor.conditions.empty())
      drawn_.objects.push_back({actor.subject_type, before, actor.subject, actor.conditions});
    drawn_.unattached_routes.push_back({actor.subject, actor.last.remark, actor.conditions});
    if (const auto* const subject = dynamic_cast<const route*>(actor.subject.get());
        subject != nullptr && drawn_.routes_in_question && !origin_of(actor).empty())
      drawn_.routes_in_question->insert(subject->id());
    judge(actor);
  }

  full_plan finish() && {
    for (const auto& each : request_.input.omissions)
      judge(each);
    drawn_.writes = cloud_.writes();
    for (const auto& [id, copy] : cloud_.copies()) {
      const auto known = std::ranges::find(drawn_.snapshots, id, &rules::snapshot::id);
      const auto site =
          known == drawn_.snapshots.end() ? rules::snapshot{id, {request_.options.naming}} : *known;
      drawn_.load_balancers.push_back(
          {id, gateways_on(site), copy.before, copy.now.config, site.limits, split_on(site)});
      if (copy.before && !drawn_.is_live)
        drawn_.notes.push_back("Load balancer " + id + " is taken to be empty; --live reads it.");
    }
    if (lacks_endpoints_ && !drawn_.is_live)
      drawn_.notes.emplace_back(
          "Pods are not known offline, so a Service has no endpoints unless its "
          "EndpointSlices are in the input. That refuses nothing.");
    if (std::ranges::any_of(drawn_.load_balancers,
                            [](const auto& each) { return each.split.is_on(); }))
      note_unseen_pods();
    if (std::ranges::any_of(drawn_.snapshots, sends_to_nodes))
      note_node_ports();
    return std::move(drawn_);
  }

private:
  void note_unseen_pods() {
    if (!request_.live)
      drawn_.notes.emplace_back(
          "Under placement Auto, a rule shown on OCI is served by the fallback proxy unless its "
          "Pods have the readiness gate and a preStop hook.");
    else if (!request_.live->objects.contains(&pod::type))
      drawn_.notes.emplace_back(
          "Pods cannot be listed, so under placement Auto each rule is taken to stay where it is.");
  }

  void note_node_ports() {
    if (stock_.invented_node_ports > 0)
      drawn_.notes.emplace_back(
          "Node ports that the API server has yet to assign are numbered from 30000.");
    if (!drawn_.is_live && find_or_empty(stock_.objects, &cluster_node::type).empty())
      drawn_.notes.emplace_back(
          "The input has no Nodes, so backendMode NodePort finds no backends.");
  }

  void judge(const offline_result& actor) {
    const auto name = actor.kind + " " + to_string(actor.key);
    const auto origin = origin_of(actor);
    for (const auto& [reason, text] : views::problems_in(actor.conditions)) {
      if (reason == no_endpoints)
        lacks_endpoints_ = true;
      else
        drawn_.rejections.push_back({name, origin, reason, text});
    }
    for (const auto& each : actor.conditions)
      if (rules::is_warning(each.state))
        drawn_.notes.push_back(name + ": " + each.state.message + ".");
    if (actor.last.error)
      drawn_.rejections.push_back({name, origin, "Failed", to_string(*actor.last.error)});
    if (origin.empty() || actor.last.remark.empty())
      return;
    if (is_stranded(actor))
      drawn_.rejections.push_back(
          {name, origin, "NoParent",
           "it would be left " + actor.last.remark + did_you_mean(meant_parent(actor))});
    else
      drawn_.notes.push_back(name + ": " + actor.last.remark + ".");
  }

  void judge(const manifests::omission& left_out) {
    const auto is_target = [&](const planned_object& served) {
      return contains(left_out.targets,
                      std::string{served.type->name} + " " + to_string(served.after->meta.key));
    };
    drawn_.caveats.push_back(to_string(left_out) + ".");
    if (left_out.is_refused || std::ranges::any_of(drawn_.objects, is_target))
      drawn_.rejections.push_back(
          {left_out.object, left_out.origin, left_out.reason, left_out.message});
    else
      drawn_.notes.push_back(drawn_.caveats.back());
  }

  /// No controller reports on a parent or a class that does not exist, so a typing error would pass
  /// unseen. Offline, though, it may just be another controller's, and kept elsewhere.
  bool is_stranded(const offline_result& actor) const {
    if (!actor.last.is_waiting || drawn_.is_live)
      return actor.last.is_waiting;
    const auto* const as_gateway = dynamic_cast<const gateway*>(actor.subject.get());
    return as_gateway == nullptr ? actor.conditions.empty()
                                 : cloud_.copies().empty() || !meant_parent(actor).empty();
  }

  /// The class or the Gateway whose name is near that of one which does not exist, or nothing.
  std::string meant_parent(const offline_result& actor) const {
    if (const auto* const as_gateway = dynamic_cast<const gateway*>(actor.subject.get()))
      return similar_name(gateway_class::type, {"", as_gateway->class_name});
    if (const auto* const as_route = dynamic_cast<const route*>(actor.subject.get()))
      for (const auto& parent : as_route->parents)
        if (auto meant = similar_name(gateway::type, parent.resolved_from(actor.key.ns));
            !meant.empty())
          return meant;
    return "";
  }

  std::string similar_name(const kind& type, const object_key& wanted) const {
    std::vector<std::string_view> names;
    for (const auto& [key, each] : find_or_empty(stock_.objects, &type))
      if (key.ns == wanted.ns)
        names.emplace_back(key.name);
    return contains(names, wanted.name) ? "" : std::string{near_miss(wanted.name, names)};
  }

  /// The file and line of the actor's object. It is empty for an actor with no object of its own,
  /// and for an object that was only assumed.
  std::string origin_of(const offline_result& actor) const {
    return find_or_empty(stock_.origins, {actor.subject_type, actor.key});
  }

  shared<object> live_version_of(const offline_result& actor) const {
    if (!request_.live)
      return nullptr;
    return find_or_empty(find_or_empty(request_.live->objects, actor.subject_type), actor.key);
  }

  const plan_request& request_;
  const inventory& stock_;
  const dry_run_cloud& cloud_;
  full_plan drawn_;
  bool lacks_endpoints_ = false;
};

runtime_options runtime_options_for(const plan_request& request,
                                    std::shared_ptr<oci::cloud> cloud = nullptr,
                                    std::shared_ptr<oci::cloud> network_cloud = nullptr,
                                    const std::shared_ptr<dry_run_edge>& edge = nullptr) {
  runtime_options runtime{.meter = std::make_shared<no_metrics>()};
  auto options = request.options;
  options.cloud = std::move(cloud);
  options.network_cloud = std::move(network_cloud);
  options.edge = {edge, edge, edge};
  options.drift_interval = 0s;
  if (!request.live)
    options.pods = gateway_options::pod_view::offline;
  else if (!request.live->objects.contains(&pod::type))
    options.pods = gateway_options::pod_view::denied;
  options.today = std::chrono::system_clock::now();
  if (request.extend)
    request.extend(runtime, options);
  add_gateway_api(runtime, std::move(options));
  return runtime;
}

} // namespace

gateway_options extended_options(const plan_request& request) {
  auto options = request.options;
  if (runtime_options unused; request.extend)
    request.extend(unused, options);
  return options;
}

std::vector<const kind*> kinds_to_list(const plan_request& request) {
  auto kinds = runtime_options_for(request).watched;
  std::erase_if(kinds, [](const kind* type) { return type->loaded_on_demand; });
  return kinds;
}

result<full_plan> draw_up(plan_request request) {
  const auto& live = request.live;
  auto stock = take_inventory(live ? live->objects : objects_by_kind{}, request.input.objects,
                              request.codecs);
  if (!live) {
    assume_classes(stock, extended_options(request));
    assume_certificates(stock);
    request.has_fallback = request.has_fallback.value_or(true);
  }

  add_dry_run_proxy(request.options, stock, request.has_fallback);
  const auto cloud = std::make_shared<dry_run_cloud>(live ? live->cloud : empty_cloud());
  const auto network = std::make_shared<dry_run_cloud>(live ? live->network_cloud : empty_cloud());
  const auto edge = std::make_shared<dry_run_edge>(live ? live->edge : edge_reader{},
                                                   request.options.naming.edge_tag());
  offline_options offline{runtime_options_for(request, cloud, network, edge).controllers,
                          stock.objects};
  std::optional<failure> failed_fetch;
  if (live)
    offline.fetch = [&](const kind& type, const object_key& key) {
      auto fetched = live->fetch(type, key);
      if (!fetched)
        failed_fetch = fetched.error();
      return fetched;
    };
  const auto actors = run_offline(std::move(offline));
  cloud->absorb(*network);
  if (failed_fetch)
    return *failed_fetch;
  if (const auto& why = cloud->failed_read())
    return failure{why->kind, "cannot read OCI: " + to_string(*why)};

  plan_builder drawing{request, stock, *cloud};
  for (const auto& actor : actors)
    drawing.add(live ? actor : without_proxy_use(actor));
  auto whole = std::move(drawing).finish();
  whole.edge_writes = edge->writes();
  return whole;
}

} // namespace troupe::plan
