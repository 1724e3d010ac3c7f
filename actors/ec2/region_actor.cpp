// A region's actor makes every status check there. Questions that arrive while it waits for its
// next round share that round, so a call serves up to 200 instances however many are starting.

#include "actors/ec2/controllers.hpp"
#include "actors/ec2/instance_rules.hpp"
#include "actors/ec2/reports.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr duration between_rounds = 1s;
constexpr duration longest_blip = 1min;

using question_list = std::vector<shared<instance_question>>;

class region_actor final : public reconciler {
public:
  region_actor(context& self, shared<ec2_options> options)
      : self_(self), options_(std::move(options)), region_(self.subject_key().name) {
    plan_sweep();
  }

  task<outcome> reconcile() override {
    co_await read_questions();
    if (self_.term() == 0)
      co_return stand_by();
    if (unanswered_.empty() && !is_sweep_due())
      co_return rest();

    if (next_round_at_ > self_.now()) {
      self_.step(step_kind::wait, "gather questions");
      std::ignore = co_await self_.sleep(next_round_at_ - self_.now());
      co_await read_questions();
    }
    const auto looked =
        allowing_for_outage(co_await look_at(ids_in(is_sweep_due() ? questions_ : unanswered_)));
    next_round_at_ = self_.now() + (looked ? between_rounds : pause_.next(self_.random()));
    // Observations go out first, so that whoever is answered is not woken by the same news again.
    publish_observations(!looked && !ec2::is_transient(looked.error()));
    answer(looked);
    co_return looked ? rest() : outcome{looked};
  }

private:
  task<done> read_questions() {
    questions_ = (co_await self_.select<instance_question>(instance_question::in_region(region_)))
                     .to_vector();
    unanswered_ =
        filtered(questions_, [&](auto& question) { return !answered_.contains(question); });
    co_return done{};
  }

  static std::vector<std::string> ids_in(const question_list& questions) {
    const auto ids = map_to_set(questions, &instance_question::instance_id);
    return {ids.begin(), ids.end()};
  }

  task<result<done>> look_at(std::vector<std::string> ids) {
    const bool is_sweep = ids.size() == ids_in(questions_).size();
    for (auto first = ids.begin(); first != ids.end();) {
      const auto last = first + std::min<std::ptrdiff_t>(ids.end() - first, ec2::most_ids_per_call);
      const std::vector<std::string> batch{std::exchange(first, last), last};
      self_.step(step_kind::cloud, "DescribeInstances of " + std::to_string(batch.size()));
      const auto described = co_await options_->cloud->describe(region_, batch);
      if (!described)
        co_return described.error();
      for (const auto& id : batch)
        seen_[id].reset();
      for (const auto& each : *described)
        seen_[each.id] = each;
    }
    pause_.reset();
    if (is_sweep)
      plan_sweep();
    co_return done{};
  }

  /// A failure that should pass by itself, and has not, counts as one that will not.
  result<done> allowing_for_outage(const result<done>& looked) {
    if (looked) {
      failing_since_.reset();
      return looked;
    }
    failing_since_ = failing_since_.value_or(self_.now());
    return self_.now() - *failing_since_ < longest_blip ? looked : ec2::as_lasting(looked.error());
  }

  /// Publishes what was seen, and forgets the instances that nobody asks about any more.
  void publish_observations(bool are_stale) {
    const auto ids = ids_in(questions_);
    std::erase_if(seen_,
                  [&](const auto& entry) { return !std::ranges::binary_search(ids, entry.first); });
    std::vector<instance_observation> observations;
    for (const auto& [id, seen] : seen_) {
      auto& report = observations.emplace_back();
      report.meta.key = instance_observation::key_of(region_, id);
      report.seen = seen;
      report.is_stale = are_stale;
    }
    self_.publish(std::move(observations));
  }

  void answer(const result<done>& looked) {
    for (const auto& question : unanswered_)
      question->answer.answer(looked ? result<observed_instance>{seen_.at(question->instance_id)}
                                     : looked.error());
    answered_ = {questions_.begin(), questions_.end()};
  }

  /// A standby makes no calls, and what it saw as leader is no longer news.
  outcome stand_by() {
    seen_.clear();
    failing_since_.reset();
    publish_observations(false);
    answer(not_leader());
    return not_leader();
  }

  void plan_sweep() {
    const auto interval = options_->drift_interval;
    sweep_at_ = interval > 0s ? self_.now() + interval : instant::max();
  }

  bool is_sweep_due() const { return self_.is_forced() || self_.now() >= sweep_at_; }

  outcome rest() const {
    return sweep_at_ == instant::max() ? outcome{} : again_after(sweep_at_ - self_.now());
  }

  context& self_;
  shared<ec2_options> options_;
  std::string region_;

  question_list questions_;
  question_list unanswered_;
  std::set<shared<instance_question>> answered_;
  std::map<std::string, observed_instance> seen_;
  instant next_round_at_;
  instant sweep_at_;
  std::optional<instant> failing_since_;
  backoff pause_{between_rounds, 20s};
};

} // namespace

controller region_controller(const shared<ec2_options>& options) {
  const auto region_of = [](const object& question) {
    return std::vector{object_key{"", static_cast<const instance_question&>(question).region}};
  };
  return {"Ec2Region", &instance_question::type, region_of, reconciler_of<region_actor>(options)};
}

} // namespace troupe
