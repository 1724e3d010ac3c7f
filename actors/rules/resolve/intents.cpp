#include "actors/rules/resolve/intents.hpp"

#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/settings.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using origin = load_balancer_claim::origin;
using action = gateway_intent::action;

gateway_intent intent_for(const gateway& subject, const merged_listeners& merged,
                          const load_balancer_claim& claim, action wants) {
  gateway_intent intent;
  intent.source = source_of(gateway::type, subject.meta);
  intent.meta.key = gateway_intent::key_of(subject.meta.key, claim.id);
  intent.load_balancer_id = claim.id;
  intent.wants = wants;
  intent.aliases = claim.aliases;
  intent.recorded_edge = claim.edge;
  if (wants != action::serve)
    return intent;
  intent.is_creator = claim.how != origin::adopted;
  intent.is_unannounced = intent.is_creator && subject.status.addresses.empty();
  intent.traffic = claim.traffic;
  intent.client_certificate = merged.client_certificate;
  for (const auto& [key, set] : merged.sets)
    intent.listener_sets[key] = set.generation;
  for (const auto& each : merged.listeners) {
    // A Gateway that moves to the other kind of load balancer leaves the old one what it can serve.
    auto spec = each.spec;
    spec.served_by = balancer_of(claim.id);
    if (!each.can_be_served() || check_protocol(spec))
      continue;
    intent.listeners.push_back(std::move(spec));
    if (each.tls_termination)
      intent.terminations[each.spec.point()] = *each.tls_termination;
  }
  add_aliases(intent, claim.aliases);
  return intent;
}

action release_action(const load_balancer_claim& claim, bool retains) {
  const bool goes = claim.how == origin::discarded || (claim.how == origin::created && !retains);
  return goes ? action::destroy : action::leave;
}

void add_settings(gateway_intent& intent, const gateway_settings& settings) {
  if (const auto& ids = settings.security_group_ids)
    intent.groups = {{ids->begin(), ids->end()}};
  intent.edge = edge_settings_of(settings);
  if (settings.type == balancer::network)
    return;
  if (settings.has_ipv6)
    intent.addressing = {*settings.has_ipv6};
  if (settings.has_delete_protection)
    intent.protection = {*settings.has_delete_protection};
  intent.minimum_mbps = settings.minimum_mbps;
  intent.maximum_mbps = settings.maximum_mbps;
  if (!settings.load_balancer_id) {
    const auto shape = complete_bandwidth(settings.minimum_mbps, settings.maximum_mbps);
    intent.minimum_mbps = shape.minimum_mbps;
    intent.maximum_mbps = shape.maximum_mbps;
  }
}

shared<gateway_outcome> answer_to(const gateway_intent& intent,
                                  const std::vector<shared<gateway_outcome>>& outcomes) {
  const auto found = std::ranges::find_if(
      outcomes, [&](const auto& outcome) { return outcome->intent == intent; });
  return found == outcomes.end() ? nullptr : *found;
}

void forget_reset_timeouts(load_balancer_claim& claim, const shared<gateway_outcome>& answer) {
  auto& timeouts = claim.traffic.idle_timeouts;
  if (timeouts && answer && answer->has_idle_timeouts
      && std::erase_if(*timeouts, [](const auto& each) { return each.second == 0; }) > 0
      && timeouts->empty())
    timeouts.reset();
}

} // namespace

bool is_asked_for(const load_balancer_claim& claim, const gateway_settings& settings) {
  if (!settings.load_balancer_id)
    return claim.how == origin::created && balancer_of(claim.id) == settings.type;
  return claim.how == origin::adopted && claim.id == *settings.load_balancer_id;
}

void drop_claim(load_balancer_record& record, const std::string& load_balancer_id) {
  std::erase_if(record.former, [&](const auto& claim) { return claim.id == load_balancer_id; });
  if (record.current && record.current->id == load_balancer_id)
    record.current.reset();
}

bool is_claiming(const gateway& subject, const load_balancer_record& record,
                 const std::string& load_balancer_id) {
  return subject.annotation(claim_annotation) == load_balancer_id
         && record.spent_claim != load_balancer_id;
}

traffic_settings traffic_settings_for(const load_balancer_claim& claim,
                                      const gateway_settings& settings) {
  auto traffic = settings.traffic;
  auto timeouts = traffic.idle_timeouts.value_or(std::map<std::string, int>{});
  for (const auto& [name, seconds] :
       claim.traffic.idle_timeouts.value_or(std::map<std::string, int>{}))
    timeouts.emplace(name, 0);
  if (!timeouts.empty())
    traffic.idle_timeouts = std::move(timeouts);
  return traffic;
}

std::vector<gateway_intent> intents_of(const gateway& subject, const merged_listeners& merged,
                                       const load_balancer_record& record,
                                       const std::optional<gateway_settings>& settings,
                                       const std::vector<shared<gateway_outcome>>& outcomes,
                                       bool is_retiring) {
  std::vector<gateway_intent> intents;
  bool has_moved = false;
  if (const auto& claim = record.current) {
    auto& intent = intents.emplace_back(
        intent_for(subject, merged, *claim,
                   is_retiring ? release_action(*claim, record.retains) : action::serve));
    if (!is_retiring && settings && is_asked_for(*claim, *settings)) {
      intent.traffic = traffic_settings_for(*claim, *settings);
      intent.is_claiming = is_claiming(subject, record, claim->id);
      add_settings(intent, *settings);
      const auto answer = answer_to(intent, outcomes);
      has_moved = answer && has_taken_over(*answer, subject);
    }
  }
  for (const auto& claim : record.former) {
    const auto leaving = intent_for(subject, merged, claim, release_action(claim, record.retains));
    // Once it has begun to leave it goes on, though the new load balancer gets busy again.
    const bool is_let_go =
        !claim.awaits_release
        || subject.annotation(release_annotation).find(claim.id) != std::string::npos;
    const bool leaves =
        is_retiring || claim.how == origin::discarded
        || (is_let_go && (has_moved || (record.current && answer_to(leaving, outcomes))));
    intents.push_back(leaves ? leaving : intent_for(subject, merged, claim, action::serve));
  }
  return intents;
}

bool has_taken_over(const gateway_outcome& answer, const gateway& subject) {
  return answer.is_met
         && ((answer.is_settled && answer.is_serving)
             || (!answer.addresses.empty() && answer.addresses == subject.status.addresses));
}

answers answers_to(const std::vector<gateway_intent>& intents,
                   const std::vector<shared<gateway_outcome>>& outcomes) {
  answers given;
  for (const auto& intent : intents)
    given[intent.load_balancer_id] = answer_to(intent, outcomes);
  return given;
}

load_balancer_record after_answers(const gateway& subject, load_balancer_record record,
                                   const answers& given) {
  const auto is_released = [&](const load_balancer_claim& claim) {
    const auto& answer = find_or_empty(given, claim.id);
    return answer && answer->intent.wants != action::serve
           && (claim.edge.empty() || answer->is_held_elsewhere)
           && (answer->is_met || (answer->is_missing && claim.how == origin::adopted));
  };
  std::erase_if(record.former, is_released);
  if (record.current && is_released(*record.current))
    record.current.reset();
  if (!record.current)
    return record;
  const auto& answer = find_or_empty(given, record.current->id);
  forget_reset_timeouts(*record.current, answer);
  if (answer && answer->is_held_here && is_claiming(subject, record, record.current->id))
    record.spent_claim = record.current->id;
  return record;
}

load_balancer_record with_edge_places(load_balancer_record record, const object_key& gateway_key,
                                      const std::vector<shared<edge_report>>& reports) {
  const auto follow = [&](load_balancer_claim& claim) {
    for (const auto& report : reports) {
      if (report->meta.key.name != claim.id)
        continue;
      // The Gateways that stay on a shared load balancer have the same in their own records.
      const bool has_left = !report->gateways.empty() && !report->gateways.contains(gateway_key);
      for (const auto& [key, places] : report->places)
        claim.edge[key] = has_left ? std::set<std::string>{} : places;
    }
    std::erase_if(claim.edge, [](const auto& each) { return each.second.empty(); });
  };
  std::ranges::for_each(record.former, follow);
  if (record.current)
    follow(*record.current);
  return record;
}

std::optional<std::string> find_missing_creation(const load_balancer_record& record,
                                                 const answers& given) {
  for (const auto& claim : record.claims())
    if (const auto& answer = find_or_empty(given, claim.id);
        answer && answer->is_missing && claim.how != origin::adopted)
      return claim.id;
  return std::nullopt;
}

void add_aliases(gateway_intent& intent, const name_aliases& aliases) {
  intent.aliases = aliases;
  for (auto& [point, tls_termination] : intent.terminations)
    if (tls_termination.protocol.empty() && aliases.http2_ports.contains(point.port))
      tls_termination.protocol = oci::http2_protocol;
}

} // namespace troupe::rules
