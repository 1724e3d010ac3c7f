#include "test/unit/support/relay.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/resolve/route_size.hpp"
#include "actors/rules/table/proxy_table.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/property.hpp"

namespace troupe::testing {
namespace {

const std::string proxy_service = "proxy";

header_edit mark_on(int port) {
  gateway_intent intent;
  intent.load_balancer_id = "lb";
  return rules::marks{{{share(intent)}}, {}, {}, rules::names{}}.wanted_on(port);
}

/// The proxy can test a pattern only with the automaton that its entry's rule brings.
void demand_automata(const proxy_entry& entry) {
  for (const auto& pattern : rules::patterns_in(entry.match))
    demand(entry.rule->automata.contains(pattern), "no automaton for " + pattern);
}

reception answer_of(const proxy_rule& rule, const simulation& model, int port) {
  reception given;
  for (const auto& each : rule.backends) {
    if (const auto& to = each.destination)
      given.add_pods(model.ready.at(to->target.service.name), to->tls.has_value());
    else
      given.facts.insert("500");
  }
  given.add_filters(rule.filters, port);
  return given.facts.empty() ? reception{{"500"}} : given;
}

reception ask_proxy(const simulation& model, const proxy_table& table, int port,
                    const web_request& request) {
  if (table.ports.contains(port))
    for (const auto& entry : table.ports.at(port).entries) {
      demand_automata(entry);
      if (fit(entry.hostname, host_of(request)) >= 0 && accepts(entry.match, request))
        return entry.rule ? answer_of(*entry.rule, model, port) : reception{{"404"}};
    }
  return {{"404"}};
}

} // namespace

void install_proxy(simulation& model) {
  model.ready[proxy_service] = pods(2, 200);
  model.supply.proxy = {port_of(proxy_service), "proxy ca"};
}

void set_fallback(simulation& model, bool is_wanted, const std::string& placement) {
  for (auto& each : model.gateways) {
    auto intent = *each.intent;
    intent.traffic.uses_fallback = is_wanted;
    intent.traffic.placement = placement;
    each.intent = share(std::move(intent));
  }
}

proxy_table table_of(const scenario& cluster, const simulation& model) {
  auto refused = model.placed().rejected_listeners;
  auto inputs = model.gateways;
  proxy_grant grant{.sources = {"10.0.20.0/24"}};
  for (const int port : scenario_ports)
    grant.marks[rules::digest_of_mark(mark_on(port).value.value())] = port;
  for (std::size_t index = 0; auto subject : cluster.gateways) {
    std::map<object_key, listener_set> sets;
    for (const auto& set : cluster.sets)
      if (set->gateway_key == subject.meta.key)
        sets[set->meta.key] = *set;
    auto& input = inputs.at(index++);
    for (const auto& listener : input.intent->listeners)
      if (!refused[subject.meta.key].contains(listener.point()))
        (listener.set ? sets.at(*listener.set).status.listeners : subject.status.listeners)
            .push_back({.name = listener.name, .conditions = {{"Accepted", truth::yes}}});
    std::vector<shared<listener_set>> with_status;
    with_status.reserve(sets.size());
    for (const auto& [key, set] : sets)
      with_status.push_back(share(set));
    input.intent = share(rules::intent_for_proxy(subject, with_status, grant));
  }
  return rules::table_for(inputs, grant);
}

bool is_proxy_guarded(const simulation& model) {
  const auto& config = model.observed;
  for (const auto& [set_name, set] : config.backend_sets)
    for (const auto& [name, listener] : config.listeners)
      if (set.backends == model.ready.at(proxy_service)
          && rules::leads_to(config, listener, set_name)
          && (!set.tls || set.tls->verify_depth == 0
              || !rules::rules_of(listener, config).header_edits.contains(mark_on(listener.port))))
        return false;
  return true;
}

reception relay(const simulation& model, const proxy_table& table, int port,
                const web_request& request) {
  auto at_oci = treatment_of(model.observed, port, request);
  reception given;
  if (at_oci.redirection) {
    given.add_redirect(*at_oci.redirection, port);
    return given;
  }
  const auto& set = model.observed.backend_sets.at(at_oci.backend_set);
  if (set.backends.empty())
    return {{"502"}};
  at_oci.header_edits.erase(mark_on(port));
  if (set.backends == model.ready.at(proxy_service))
    given = ask_proxy(model, table, port, request);
  else
    given.add_pods(set.backends, set.tls.has_value());
  for (const auto& edit : at_oci.header_edits)
    given.add_edit(edit);
  return given;
}

} // namespace troupe::testing
