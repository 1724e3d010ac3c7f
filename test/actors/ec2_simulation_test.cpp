// Objects come, go and are restored while replicas die and freeze, and calls fail, lag and lose
// their answers.

#define CAF_SUITE ec2_simulation
#include "test/support/testing.hpp"

#include "test/actors/simulation/seeds.hpp"
#include "test/actors/world/fleet.hpp"

namespace ec2_simulation_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

constexpr int blows = 60;

class stormy_fleet : public fleet {
public:
  explicit stormy_fleet(std::uint64_t seed) : fleet(seed) {}

  /// Returns what went wrong, if anything did.
  std::string weather() {
    start();
    start();
    kubernetes.event_lag = [this] { return up_to(below(10) == 0 ? 5s : 10ms); };
    wire.decide = [this](const call& sent) { return fate_of(sent); };
    after_each_step = [this] { check_no_duplicates(); };
    for (int blow = 0; blow < blows && wrong_.empty(); ++blow) {
      strike();
      const auto calm = up_to(below(2) == 0 ? 20s : 20ms);
      if (run_until([this] { return std::exchange(is_leader_doomed_, false); }, calm))
        replace(leader());
    }
    wire.decide = [](const call&) { return fate{}; };
    for (const auto& each : replicas)
      each->is_frozen = false;
    run_for(20min);
    check_the_end();
    after_each_step = [] {};
    return wrong_;
  }

private:
  std::uint64_t below(std::uint64_t bound) { return (rng() >> 32U) % bound; }
  duration up_to(duration most) { return most * static_cast<int>(1 + below(1000)) / 1000; }

  fate fate_of(const call& sent) {
    if (sent.mentions("Lease"))
      return {};
    is_leader_doomed_ = is_leader_doomed_ || (sent.mentions("RunInstances") && below(4) == 0);
    constexpr std::array faults{fault::throttled, fault::unavailable, fault::denied};
    if (below(10) == 0)
      return refused(faults.at(below(faults.size())));
    return {.loses_reply = below(8) == 0, .there = up_to(below(10) == 0 ? 20s : 5ms)};
  }

  void replace(const replica* victim) {
    if (victim == nullptr)
      return;
    kill(*victim);
    start();
  }

  void strike() {
    const auto name = std::to_string(below(4));
    aws.read_lag = below(2) == 0 ? up_to(3min) : 0s;
    auto& some_replica = *replicas.at(below(replicas.size()));
    switch (below(8)) {
    case 0:
      replace(&some_replica);
      break;
    case 1:
      some_replica.is_frozen = !some_replica.is_frozen;
      break;
    case 2:
      terminate_from_outside();
      break;
    case 3:
      // One that has yet to take its instance back would rightly leave it.
      if (stored(name) && (stored(name)->copied_token.empty() || stored(name)->record))
        kubernetes.remove(ec2_instance::type, key(name));
      break;
    case 4:
      restore_if_settled(name);
      break;
    default:
      create_or_edit(name);
    }
  }

  void create_or_edit(const std::string& name) {
    auto fresh = manifest(name);
    fresh.replaces_when_terminated = true;
    fresh.spec.tags["round"] = std::to_string(below(100));
    if (stored(name))
      kubernetes.edit<ec2_instance>(key(name), [&](auto& changed) { changed.spec = fresh.spec; });
    else
      kubernetes.create(fresh);
  }

  /// A launch that is still on its way when the object is lost can show nowhere, so it waits for
  /// one.
  void restore_if_settled(const std::string& name) {
    const auto before = stored(name);
    if (!before || before->meta.deleting || ec2::instance_id_of(*before).empty())
      return;
    restore(name);
    // The user does as the restored object's status asks. Until the lost object's actor has heard
    // of the loss and its calls have arrived, it would rightly put the tag back.
    time.after(1min, [this, id = before->status.instance_id] {
      aws.machines.at(id).state.tags.erase(ec2::owner_tag);
    });
  }

  void terminate_from_outside() {
    if (const auto live = aws.live(); !live.empty())
      aws.machines.at(live.at(below(live.size()))).state.state = "terminated";
  }

  void check_no_duplicates() {
    if (std::exchange(launches_checked_, aws.launches) == aws.launches)
      return;
    std::set<std::string> owners;
    for (const auto& id : aws.live())
      if (const auto& seen = aws.machines.at(id).state;
          seen.state != "shutting-down" && !owners.insert(seen.tags.at(ec2::object_tag)).second)
        wrong_ = id + " is its object's second instance";
  }

  void check_the_end() {
    std::set<std::string> named;
    for (const auto& each : kubernetes.all<ec2_instance>()) {
      const auto ready = ec2::ready_condition(each->status);
      named.insert(each->status.instance_id);
      if (each->meta.deleting || ready.reason != "Running")
        wrong_ += to_string(each->meta.key) + " is stuck: " + ready.message + "; ";
      else if (aws.machines.at(each->status.instance_id).state.tags.at("round")
               != each->spec.tags.at("round"))
        wrong_ += to_string(each->meta.key) + " has an old tag; ";
    }
    for (const auto& each : oci.violations)
      wrong_ += each + "; ";
    const auto live = aws.live();
    if (named != std::set<std::string>{live.begin(), live.end()})
      wrong_ += "the live instances are not those that status names";
  }

  std::string wrong_;
  int launches_checked_ = 0;
  bool is_leader_doomed_ = false;
};

} // namespace

CAF_TEST(no object ever has two instances and none leaks) {
  int runs = 0;
  int launches = 0;
  const auto simulate = [&](std::uint64_t seed) {
    stormy_fleet fleet{seed};
    auto message = fleet.weather();
    ++runs;
    launches += fleet.aws.launches;
    return run{std::move(message), fleet.log};
  };
  CAF_CHECK_EQUAL(count_failing_seeds(simulate, 100), 0);
  // A simulation that hardly launches proves nothing.
  CAF_CHECK_GREATER(launches, 3 * runs);
}

} // namespace ec2_simulation_suite
