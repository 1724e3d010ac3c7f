#include "test/actors/world/deployment.hpp"

#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/pod.hpp"

#include <algorithm>

namespace troupe::test {

deployment::deployment(shop& home, std::string service_name, pod_template spec)
    : home_(home), service_name_(std::move(service_name)), spec_(spec) {
  home_.time.after(0s, [this] { tick(); });
}

void deployment::roll(pod_template spec) {
  spec_ = spec;
  ++revision_;
}

void deployment::evict() {
  if (!is_rolling())
    stop_pod(pods_.begin()->second);
}

bool deployment::is_rolling() const {
  return std::ssize(pods_) != replicas || std::ranges::any_of(pods_, [&](const auto& each) {
           return each.second.revision != revision_ || !each.second.is_ready;
         });
}

void deployment::fail_probes() {
  for (auto& [name, state] : pods_) {
    state.is_ready = false;
    if (state.spec.is_gated)
      home_.kubernetes.touch<pod>(shop::key(name),
                                  [](pod& changed) { changed.has_ready_containers = false; });
  }
  has_changed_ = true;
}

void deployment::tick() {
  for (auto& [name, state] : pods_)
    follow_pod(name, state);
  std::erase_if(pods_, [&](const auto& each) {
    const auto& [name, state] = each;
    if (!state.stops_at || *state.stops_at > home_.time.now() || lingers(name))
      return false;
    if (state.spec.is_gated)
      home_.kubernetes.remove(pod::type, shop::key(name));
    on_stop(name);
    return has_changed_ = true;
  });
  replace_a_pod();
  if (std::exchange(has_changed_, false))
    write_slice();
  home_.time.after(1s, [this] { tick(); });
}

void deployment::start_pod() {
  const auto name = service_name_ + "." + std::to_string(started_++);
  pods_[name] = {spec_, revision_};
  has_changed_ = true;
  on_start(name);
  if (!spec_.is_gated)
    return;
  pod fresh;
  fresh.meta.key = shop::key(name);
  fresh.is_gated = true;
  fresh.stop_delay = spec_.pre_stop;
  home_.kubernetes.create(fresh);
}

void deployment::stop_pod(member& state) {
  state.is_ready = false;
  state.stops_at = home_.time.now() + state.spec.pre_stop;
  has_changed_ = true;
}

void deployment::follow_pod(const std::string& name, member& state) {
  if (state.is_ready || state.stops_at || !is_up(name))
    return;
  if (const auto gated = home_.kubernetes.find<pod>(shop::key(name));
      gated && !gated->has_ready_containers)
    home_.kubernetes.touch<pod>(gated->meta.key,
                                [](pod& changed) { changed.has_ready_containers = true; });
  else if (!gated || gated->is_gate_open())
    state.is_ready = has_changed_ = true;
}

void deployment::replace_a_pod() {
  const auto is_running = [](const auto& each) { return !each.second.stops_at; };
  const auto is_old = [&](const auto& each) {
    return is_running(each) && each.second.revision != revision_;
  };
  const auto ready =
      std::ranges::count_if(pods_, [](const auto& each) { return each.second.is_ready; });
  const auto old = std::ranges::find_if(pods_, is_old);
  if (old != pods_.end() && ready > replicas)
    stop_pod(old->second);
  else if (std::ranges::count_if(pods_, is_running) < replicas + (old != pods_.end() ? 1 : 0))
    start_pod();
}

void deployment::write_slice() {
  home_.kubernetes.edit<endpoint_slice>(shop::key(service_name_), [&](endpoint_slice& slice) {
    slice.endpoints.clear();
    for (const auto& [name, state] : pods_)
      slice.endpoints.push_back({.address = name,
                                 .is_ready = state.is_ready,
                                 .is_terminating = state.stops_at.has_value(),
                                 .pod_name = name});
  });
}

} // namespace troupe::test
