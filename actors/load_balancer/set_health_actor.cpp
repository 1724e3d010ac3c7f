// Asks OCI whether each backend set that requests can reach has a healthy backend. It is apart from
// the load balancer's actor, which may be waiting on a write. While all is well it asks one
// question in each drift interval.

#include "actors/common/drift_timer.hpp"
#include "actors/load_balancer/aliased_cloud.hpp"
#include "actors/load_balancer/load_balancer_actor.hpp"
#include "messages/boards/set_health_demand.hpp"
#include "messages/boards/set_health_report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe {
namespace {

constexpr duration quickest_health_poll = 250ms;
constexpr duration slowest_health_poll = 10s;
/// Oracle refreshes the health that it reports every three minutes.
constexpr duration longest_report_lag = 5min;
constexpr int failures_tolerated = 3;

/// OCI lists only those that are not OK, so a summary of another size is of other backends.
check_results results_of(const oci::health_summary& summary,
                         const copy_on_write<std::set<oci::backend>>& backends) {
  check_results results;
  if (summary.total != backends->size())
    return results;
  for (const auto& each : *backends) {
    const auto name = fmt::format("{}:{}", each.address, each.port);
    if (!summary.unknown.contains(name))
      (summary.critical.contains(name) ? results.failing : results.passing.edit())
          .insert({each.address, each.port});
  }
  // As a rule all pass, and then one copy of them will do.
  if (results.passing == backends)
    results.passing = backends;
  return results;
}

class set_health_actor final : public reconciler {
public:
  set_health_actor(context& self, const shared<gateway_options>& options)
      : self_(self),
        id_(self.subject_key().name),
        cloud_(options->cloud_for(balancer_of(id_))),
        drift_(*options) {}

  task<outcome> reconcile() override {
    const auto demand = co_await self_.find<set_health_demand>(self_.subject_key());
    if (self_.term() == 0)
      co_return not_leader();
    if (!demand || demand->term != self_.term())
      co_return done{};
    follow(*demand);

    cloud_.use_aliases_of(
        (co_await self_.select<gateway_intent>(gateway::claiming(id_))).to_vector());
    self_.step(step_kind::cloud, "read the health of backend sets");
    auto asked = co_await poll_summary();
    if (asked)
      asked = co_await ask_about_doubtful_sets();
    failures_ = asked ? 0 : failures_ + 1;
    publish();
    if (!asked)
      co_return asked;
    co_return next_poll();
  }

private:
  struct watched_set {
    copy_on_write<std::set<oci::backend>> backends;
    instant changed_at;
    check_results results;
    /// When it was last seen to have a backend that is checked.
    instant checked_at;
    bool is_doubtful = true;
  };

  void follow(const set_health_demand& demand) {
    if (std::exchange(term_, demand.term) != demand.term)
      sets_.clear();
    std::erase_if(sets_, [&](const auto& each) { return !demand.sets.contains(each.first); });
    for (const auto& [name, backends] : demand.sets)
      if (auto& set = sets_[name]; set.backends != backends)
        set = {backends, self_.now(), set.results, self_.now()};
  }

  /// One question shows which of the sets that were well no longer are.
  task<result<done>> poll_summary() {
    const bool is_due = self_.is_forced() || self_.now() >= next_summary();
    if (!is_due)
      co_return done{};
    if (!std::ranges::all_of(sets_, [](const auto& each) { return each.second.is_doubtful; })) {
      const auto summary = co_await cloud_.get_health_summary(id_, {});
      if (!summary)
        co_return summary.error();
      for (auto& [name, set] : sets_) {
        if (set.is_doubtful)
          continue;
        // It was well until now, as far as is known.
        set.checked_at = self_.now();
        for (const auto* unwell : {&summary->warning, &summary->critical, &summary->unknown})
          set.is_doubtful = set.is_doubtful || unwell->contains(name);
      }
    }
    polled_at_ = self_.now();
    co_return done{};
  }

  task<result<done>> ask_about_doubtful_sets() {
    for (auto& [name, set] : sets_) {
      if (!set.is_doubtful)
        continue;
      const auto summary = co_await cloud_.get_health_summary(id_, name);
      // The set may have gone since it was reported, but a missing permission looks the same.
      if (!summary)
        co_return summary.error();
      set.results = results_of(*summary, set.backends);
      const auto health = set.results.of(*set.backends);
      set.is_doubtful = health != health_state::healthy;
      if (health != health_state::unchecked)
        set.checked_at = self_.now();
      set.results.is_overdue = self_.now() - set.checked_at > longest_report_lag;
    }
    co_return done{};
  }

  void publish() {
    set_health_report report;
    report.term = term_;
    for (const auto& [name, set] : sets_)
      (report.sets[name] = set.results).is_unanswered = failures_ >= failures_tolerated;
    self_.publish_one(std::move(report));
  }

  instant next_summary() { return drift_.next_after(polled_at_, self_.now()); }

  outcome next_poll() {
    const auto due = next_summary();
    auto delay =
        due == instant::max() ? duration::max() : std::max(due - self_.now(), quickest_health_poll);
    for (const auto& [name, set] : sets_)
      if (set.is_doubtful)
        delay = std::min(delay, std::clamp((self_.now() - set.changed_at) / 4, quickest_health_poll,
                                           slowest_health_poll));
    return delay == duration::max() ? outcome{} : again_after(delay);
  }

  context& self_;
  std::string id_;
  aliased_cloud cloud_;
  drift_timer drift_;
  leadership::term term_ = 0;
  oci::by_name<watched_set> sets_;
  instant polled_at_;
  int failures_ = 0;
};

} // namespace

controller set_health_controller(const shared<gateway_options>& options) {
  return {"SetHealth", &set_health_demand::type,
          subject_if<set_health_demand>([](const auto& demand) { return !demand.sets.empty(); }),
          reconciler_of<set_health_actor>(options)};
}

} // namespace troupe
