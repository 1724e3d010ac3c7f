#include "actors/load_balancer/display.hpp"

#include "actors/load_balancer/work_requests.hpp"

namespace troupe {
namespace {

const failure lost_track{fault::unavailable, "its actor was restarted, and did not see it end"};

} // namespace

std::vector<std::string> load_balancer_debug_state::errors() const {
  std::set<std::string> texts;
  if (failures.overall)
    texts.insert(to_string(*failures.overall));
  for (const auto* each : {&failures.by_target, &failures.by_route})
    for (const auto& [name, why] : *each)
      texts.insert(to_string(why));
  return {texts.begin(), texts.end()};
}

load_balancer_display::load_balancer_display(context& self, rules::snapshot blank)
    : self_(self), default_limits_(blank.limits) {
  if (const auto before = std::dynamic_pointer_cast<const load_balancer_debug_state>(self.shown()))
    shown_ = *before;
  else
    shown_.known = std::move(blank);
}

void load_balancer_display::show_inputs(const load_balancer_inputs* present,
                                        shared<rules::backend_supply> supply, std::string awaited) {
  shown_.awaited = std::move(awaited);
  if (present != nullptr) {
    if (!shown_.known.serving || *shown_.known.serving != present->serving)
      shown_.known.serving = share(present->serving);
    shown_.known.supply = std::move(supply);
    shown_.known.limits = rules::limits_for(present->serving, default_limits_);
    shown_.known.ours.frozen_ports = present->frozen_ports;
    shown_.known.ours.frozen_routes = present->frozen_routes;
  }
  self_.show(share(shown_));
}

void load_balancer_display::show_read() {
  shown_.read_at = self_.wall_clock();
}

void load_balancer_display::show_cloud(shared<oci::load_balancer> observed,
                                       const rules::failures& known) {
  if (!observed)
    shown_.read_at.reset();
  shown_.known.observed = std::move(observed);
  shown_.failures = known;
  shown_.foreign_write.reset();
  if (shown_.writing)
    write_ended(lost_track);
  self_.show(share(shown_));
}

void load_balancer_display::write_began(const oci::write& change, std::size_t changes) {
  shown_.writing = share(change);
  shown_.writes.insert(shown_.writes.begin(),
                       share(write_record{to_string(change), changes, self_.wall_clock()}));
  self_.show(share(shown_));
}

template <class Edit>
void load_balancer_display::edit_newest_write(Edit edit) {
  auto record = *shown_.writes.front();
  edit(record);
  shown_.writes.front() = share(std::move(record));
  self_.show(share(shown_));
}

void load_balancer_display::write_accepted(const std::string& work_request) {
  edit_newest_write([&](write_record& record) { record.work_request = work_request; });
}

void load_balancer_display::write_ended(const result<done>& written) {
  shown_.writing.reset();
  shown_.writes.resize(std::min(shown_.writes.size(), finished_writes_kept));
  edit_newest_write([&](write_record& record) {
    record.ended_at = self_.wall_clock();
    record.error = written ? "" : to_string(written.error());
  });
}

void load_balancer_display::follow(const oci::work_request& seen) {
  using progress = oci::work_request::progress;
  if (shown_.writing && shown_.writes.front()->work_request == seen.id) {
    if (seen.state != progress::pending)
      write_ended(seen.state == progress::failed ? result<done>{failure_of(seen)} : done{});
  } else if (seen.state == progress::pending) {
    if (shown_.writing)
      write_ended(lost_track);
    shown_.foreign_write = share(write_record{.description = "a write that was already under way",
                                              .started_at = self_.wall_clock(),
                                              .work_request = seen.id});
    self_.show(share(shown_));
  }
}

} // namespace troupe
