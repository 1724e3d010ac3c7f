#pragma once

#include "actors/load_balancer/input_barrier.hpp"
#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/progress/progress.hpp"

namespace troupe {

struct write_record {
  std::string description;
  /// How many routes or backends it changes.
  std::size_t changes = 0;
  wall_time started_at;
  std::optional<wall_time> ended_at;
  /// The work request's id, once OCI has accepted the write.
  std::string work_request;
  std::string error;
};

/// What a load balancer's actor shows. It is raw material: working out the difference and the
/// queue is left to the reader, at the reader's cost.
struct load_balancer_debug_state : debug_state {
  rules::snapshot known;
  std::optional<wall_time> read_at;
  std::string awaited;
  rules::failures failures;
  /// This replica's write in flight, or null.
  shared<oci::write> writing;
  /// Newest first, beginning with the one in flight.
  std::vector<shared<write_record>> writes;
  /// A write that a former leader or someone else began, and that the actor waits out. Or null.
  shared<write_record> foreign_write;

  /// Whoever began it. Null if none is known.
  shared<write_record> in_flight() const { return writing ? writes.front() : foreign_write; }
  /// Each of the failures once, in words.
  std::vector<std::string> errors() const;
};

/// Keeps that debug state current.
class load_balancer_display {
public:
  static constexpr std::size_t finished_writes_kept = 20;

  /// After a restart of the actor, it carries on from what that showed.
  load_balancer_display(context& self, rules::snapshot blank);

  /// With a null `present`, the inputs and the supply stay as they were last shown.
  void show_inputs(const load_balancer_inputs* present, shared<rules::backend_supply> supply,
                   std::string awaited);
  void show_read();
  /// The actor follows no write when it calls this.
  void show_cloud(shared<oci::load_balancer> observed, const rules::failures& known);

  void write_began(const oci::write& change, std::size_t changes);
  void write_accepted(const std::string& work_request);
  void write_ended(const result<done>& written);
  /// For a work request that OCI lists, which may be of a write from before a restart.
  void follow(const oci::work_request& seen);

private:
  template <class Edit>
  void edit_newest_write(Edit edit);

  context& self_;
  oci::limits default_limits_;
  load_balancer_debug_state shown_;
};

} // namespace troupe
