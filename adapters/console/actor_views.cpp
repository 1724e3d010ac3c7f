#include "adapters/console/actor_views.hpp"

#include "actors/runtime/connections.hpp"
#include "adapters/console/responses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::console {
namespace {

constexpr std::size_t most_links = 200;
constexpr std::size_t most_topics_per_link = 10;

json::value encode_trigger(const trigger& event) {
  return json::object{}.add("at", to_micro_timestamp(event.at)).add("cause", event.cause);
}

json::value encode_steps(const reconcile_record& record) {
  constexpr std::array kinds{"kubernetes", "cloud", "wait"};
  const auto& steps = record.steps.items;
  return json::array(steps, [&](const reconcile_step& step) -> json::value {
    const bool is_last = &step == &steps.back();
    return json::object{}
        .add("start", to_micro_timestamp(step.start))
        .add("end", time_or_null(is_last ? record.end : std::next(&step)->start))
        .add("name", step.name)
        .add("kind", kinds.at(static_cast<std::size_t>(step.kind)));
  });
}

json::value encode_reconcile(const shared<reconcile_record>& record) {
  return json::object{}
      .add("start", to_micro_timestamp(record->start))
      .add("end", time_or_null(record->end))
      .add("triggers", json::array(record->triggers.items, encode_trigger))
      .add("triggersLeftOut", record->triggers.left_out)
      .add("steps", encode_steps(*record))
      .add("stepsLeftOut", record->steps.left_out)
      .add_or_null("outcome", record->outcome)
      .add("failed", record->has_failed)
      .add("leftOutBefore", record->left_out_before);
}

json::value encode_condition(const shown_condition& shown) {
  return json::object{}
      .add_or_null("scope", shown.scope)
      .add("type", shown.state.type)
      .add("status", to_string(shown.state.status))
      .add("reason", shown.state.reason)
      .add("message", shown.state.message)
      .add_or_null("since", shown.state.last_transition_time)
      .add("problem", shown.is_problem);
}

std::string list_topics(const std::set<std::string>& topics) {
  const auto listed = std::min(topics.size(), most_topics_per_link);
  const auto last = std::next(topics.begin(), static_cast<std::ptrdiff_t>(listed));
  return fmt::format("{}{}", fmt::join(topics.begin(), last, ", "),
                     listed < topics.size() ? fmt::format(" and {} more", topics.size() - listed)
                                            : "");
}

json::value encode_links(const links& all) {
  std::vector<json::value> first;
  for (auto link = all.begin(); link != all.end() && first.size() < most_links; ++link)
    first.emplace_back(
        json::object{}.add("actor", link->first).add("what", list_topics(link->second)));
  return json::array(first);
}

std::size_t count_children(const registry& actors, const actor_facts& actor) {
  return actor.kind == "Supervisor" ? actors.all_stats(actor.object + "/").size() : 0;
}

} // namespace

std::string_view namespace_of(const actor_facts& actor) {
  const auto slash = actor.object.find('/');
  return std::string_view{actor.object}.substr(0, slash == std::string::npos ? 0 : slash);
}

duration reconcile_time(const actor_facts& actor, wall_time now) {
  return std::max<duration>(
      actor.reconciling_since ? now - *actor.reconciling_since : actor.last_reconcile_took, 0s);
}

json::object actor_in_brief(const actor_facts& actor, std::size_t children, wall_time now) {
  return json::object{}
      .add("id", actor.id)
      .add("kind", actor.kind)
      .add("object", actor.object)
      .add_or_null("namespace", namespace_of(actor))
      .add_or_null("parent", actor.parent)
      .add("children", children)
      .add("state", name_of(actor.state))
      .add_or_null("remark", actor.remark)
      .add("mailbox", std::max<std::int64_t>(actor.mailbox, 0))
      .add("reconciles", actor.reconciles)
      .add("errors", actor.errors)
      .add("restarts", actor.restarts)
      .add("reconcileMs", json::value::decimal(to_seconds(reconcile_time(actor, now)) * 1000))
      .add_or_null("lastError", actor.last_error)
      .add("nextRetry", time_or_null(actor.next_retry));
}

json::value actor_in_full(const registry& actors, const actor_facts& actor, bool allows_actions,
                          wall_time now) {
  const auto [depends_on, dependents] = connections_of(actors, actor.id);
  const auto conditions = actor.conditions ? *actor.conditions : std::vector<shown_condition>{};
  return actor_in_brief(actor, count_children(actors, actor), now)
      .add("now", to_micro_timestamp(now))
      .add("timeline", json::array(actor.timeline, encode_reconcile))
      .add("queued", json::array(actor.queued, encode_trigger))
      .add("conditions", json::array(conditions, encode_condition))
      .add("dependsOn", encode_links(depends_on))
      .add("dependsOnTotal", depends_on.size())
      .add("dependents", encode_links(dependents))
      .add("dependentsTotal", dependents.size())
      .add("actionsAllowed", allows_actions && !actor.parent.empty());
}

} // namespace troupe::console
