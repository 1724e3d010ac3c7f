#include "test/actors/world/world.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <fmt/core.h>

namespace troupe::test {
namespace {

/// More messages than this at one instant means that some actors are spinning.
constexpr int most_steps_at_one_instant = 2'000'000;

struct testing_config : caf::actor_system_config {
  testing_config() {
    set("scheduler.policy", caf::atom("testing"));
    set("logger.inline-output", true);
  }
};

class recording_logger final : public logger {
public:
  recording_logger(world& home, std::string replica) : home_(home), replica_(std::move(replica)) {}

  void write(const log_entry& entry) override {
    home_.log.push_back(fmt::format("{:.3f} {} {}: {}",
                                    to_seconds(home_.time.now() - timeline{}.now()), replica_,
                                    entry.actor, entry.message));
    // A restart hides a crash from every other check.
    if (entry.message.starts_with("crashed: ") && !entry.message.ends_with("an injected crash"))
      home_.oci.violations.push_back(entry.actor + " " + entry.message);
  }

private:
  world& home_;
  std::string replica_;
};

} // namespace

std::string recorded_metrics::series(const metric& family, const string_map& labels) {
  std::string name{family.name};
  for (const auto& [label, value] : labels)
    name += " " + value;
  return name;
}

struct replica::scheduler {
  testing_config config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& coordinator =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
};

replica::replica(std::string name, runtime_options options, instant now)
    : name(std::move(name)), scheduler_(std::make_unique<scheduler>()) {
  set_clock(now);
  tree_ = std::make_unique<runtime>(scheduler_->system, std::move(options));
}

replica::~replica() {
  tree_.reset();
  scheduler_->coordinator.run();
  scheduler_->coordinator.clock().cancel_all();
}

bool replica::run_one_message(random_engine& rng) {
  auto& jobs = scheduler_->coordinator.jobs;
  if (is_frozen || jobs.empty())
    return false;
  std::swap(jobs.front(),
            jobs[std::uniform_int_distribution<std::size_t>{0, jobs.size() - 1}(rng)]);
  return scheduler_->coordinator.try_run_once();
}

instant replica::next_timer() const {
  const auto& timers = scheduler_->coordinator.clock().schedule();
  return timers.empty() ? instant::max() : timers.begin()->first;
}

void replica::set_clock(instant now) {
  auto& clock = scheduler_->coordinator.clock();
  clock.advance_time(now - clock.now());
}

void world::shut_down() {
  wire.decide = [](const call&) { return fate{}; };
  replicas.clear();
  time.clear();
}

replica& world::start() {
  const auto name = "replica-" + std::to_string(processes_started_++);
  runtime_options options{
      .api = kubernetes.link_for(name),
      .election_api = kubernetes.link_for(name),
      .log = std::make_shared<recording_logger>(*this, name),
      .meter = meter,
      .wall_clock = [this] { return time.wall_clock(); },
      .seed = rng(),
      .election = {lease_key, name},
      .on_fatal = [this](const std::string& actor) { oci.violations.push_back(actor + " died"); }};
  equip(options, name);
  return *replicas.emplace_back(std::make_unique<replica>(name, std::move(options), time.now()));
}

void world::kill(const replica& victim) {
  std::erase_if(replicas, [&](const auto& each) { return each.get() == &victim; });
}

void world::terminate(replica& leaver) {
  leaver.tree().step_down([&leaver] { leaver.has_stepped_down = true; });
}

replica* world::leader() const {
  for (const auto& each : replicas)
    if (each->tree().is_leader())
      return each.get();
  return nullptr;
}

void world::run_for(duration span) {
  run_until([] { return false; }, span);
}

bool world::run_until(const std::function<bool()>& is_done, duration limit) {
  const auto end = time.now() + limit;
  for (int steps_at_this_instant = 0; !is_done(); ++steps_at_this_instant) {
    const auto before = time.now();
    if (!step(end))
      return false;
    after_each_step();
    if (time.now() != before)
      steps_at_this_instant = 0;
    if (steps_at_this_instant > most_steps_at_one_instant)
      throw std::runtime_error{"the actors never come to rest"};
  }
  return true;
}

void world::keep_busy(duration span) {
  time.advance_to(time.now() + span);
  for (const auto& each : replicas)
    each->set_clock(time.now());
}

bool world::step(instant limit) {
  std::erase_if(replicas, [](const auto& each) { return each->has_stepped_down; });
  auto next = time.next_due();
  for (const auto& each : replicas) {
    if (each->run_one_message(rng))
      return true;
    next = std::min(next, each->next_timer());
  }
  const auto moment = std::max(time.now(), std::min(next, limit));
  for (const auto& each : replicas)
    each->set_clock(moment);
  time.advance_to(moment);
  return next <= limit;
}

} // namespace troupe::test
