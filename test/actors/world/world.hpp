#pragma once

#include "actors/runtime/runtime.hpp"
#include "test/actors/world/fake_cloud.hpp"
#include "test/actors/world/fake_cluster.hpp"
#include "test/actors/world/fake_edge.hpp"

namespace troupe::test {

/// One process: the real actors, on a deterministic scheduler of their own.
class replica {
public:
  replica(std::string name, runtime_options options, instant now);
  replica(const replica&) = delete;
  replica& operator=(const replica&) = delete;
  ~replica();

  runtime& tree() const { return *tree_; }
  /// Throws if there is no such actor.
  actor_facts actor(const std::string& id) const { return tree().actors().find(id).value(); }

  const std::string name;
  /// As with SIGSTOP: its clock runs on, and its actors do not.
  bool is_frozen = false;
  bool has_stepped_down = false;

private:
  friend class world;
  bool run_one_message(random_engine& rng);
  instant next_timer() const;
  void set_clock(instant now);

  struct scheduler;
  std::unique_ptr<scheduler> scheduler_;
  std::unique_ptr<runtime> tree_;
};

/// Keeps every value, by the metric's name and its labels' values: `troupe_actors HTTPRoute idle`.
struct recorded_metrics final : metrics {
  void record(const metric& family, const string_map& labels, double value) override {
    values[series(family, labels)].push_back(value);
  }
  void forget(const metric& family, const string_map& labels) override {
    values.erase(series(family, labels));
  }
  static std::string series(const metric& family, const string_map& labels);

  std::map<std::string, std::vector<double>> values;
};

/// Replicas, a cluster and a cloud in simulated time. The seed decides which actor runs next.
class world {
public:
  explicit world(std::uint64_t seed = 1) : rng(seed) {}
  world(const world&) = delete;
  world& operator=(const world&) = delete;
  ~world() { shut_down(); }

  /// Starts a process, whose controllers `equip` adds.
  replica& start();
  void kill(const replica& victim);
  /// As SIGTERM does. The process ends when it has released the lease.
  void terminate(replica& leaver);
  /// Null if none leads.
  replica* leader() const;

  void run_for(duration span);
  /// For a reconcile to call, as if its work took so long.
  void keep_busy(duration span);
  /// Returns whether `is_done` came true within `limit`.
  bool run_until(const std::function<bool()>& is_done, duration limit = 30min);

  random_engine rng;
  timeline time;
  network wire{time};
  fake_cluster kubernetes{wire};
  fake_cloud oci{wire};
  fake_edge edge{wire, oci};
  std::vector<std::unique_ptr<replica>> replicas;

  std::function<void(runtime_options&, const std::string& replica)> equip = [](auto&, const auto&) {
  };
  std::function<void()> after_each_step = [] {};
  /// What the replicas have logged.
  std::vector<std::string> log;
  std::shared_ptr<recorded_metrics> meter = std::make_shared<recorded_metrics>();

  static inline const object_key lease_key{"troupe-system", "troupe"};

protected:
  void shut_down();

private:
  /// Returns false if nothing is left to do before `limit`.
  bool step(instant limit);

  int processes_started_ = 0;
};

} // namespace troupe::test
