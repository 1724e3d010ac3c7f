#include "actors/load_balancer/display.hpp"

namespace troupe {

load_balancer_display::load_balancer_display(context& self, rules::snapshot blank)
    : self_(self), default_limits_(blank.limits) {
  shown_.known = std::move(blank);
}

void load_balancer_display::show_inputs(const load_balancer_inputs* present,
                                        const rules::backend_supply& supply, std::string awaited) {
  shown_.awaited = std::move(awaited);
  if (present != nullptr) {
    shown_.known.serving = share(present->serving);
    shown_.known.supply = share(supply);
    shown_.known.limits = rules::limits_for(present->serving, default_limits_);
    shown_.known.ours.frozen_ports = present->frozen_ports;
    shown_.known.ours.frozen_routes = present->frozen_routes;
  }
  self_.show(share(shown_));
}

void load_balancer_display::show_cloud(shared<oci::load_balancer> observed,
                                       const rules::failures& known) {
  if (observed != shown_.known.observed)
    shown_.read_at = observed ? std::optional{self_.wall_clock()} : std::nullopt;
  shown_.known.observed = std::move(observed);

  std::set<std::string> errors;
  if (known.overall)
    errors.insert(to_string(*known.overall));
  for (const auto* failures : {&known.by_target, &known.by_route})
    for (const auto& [name, why] : *failures)
      errors.insert(to_string(why));
  shown_.errors = {errors.begin(), errors.end()};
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

} // namespace troupe
