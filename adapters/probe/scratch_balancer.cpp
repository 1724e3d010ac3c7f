#include "adapters/probe/scratch_balancer.hpp"

namespace troupe::probe {

void scratch_balancer::begin_creating(const oci::new_load_balancer& wanted,
                                      const oci::configuration& children) {
  type_ = wanted.type;
  id_.clear();
  written_ = children;
  asked_at_ = now();
  work_.expect_left((type_ == balancer::network ? "network load balancer " : "load balancer ")
                    + wanted.display_name);
  auto whole = wanted;
  whole.children = children;
  creation_ =
      work_.write([&](const auto& guard) { return work_.probe_api().create(whole, guard); });
}

result<done> scratch_balancer::finish_creating() {
  const auto id = work_.finish(type_, creation_);
  if (!id)
    return id.error();
  id_ = *id;
  created_at_ = now();
  creation_time_ = created_at_ - asked_at_;
  const auto found = read();
  if (!found)
    return found.error();
  if (found->addresses.empty())
    return failure{fault::unavailable, "the load balancer has no address"};
  address_ = found->addresses.front();
  return done{};
}

void scratch_balancer::settle() {
  if (id_.empty())
    std::ignore = work_.finish(type_, creation_);
}

result<done> scratch_balancer::apply(const oci::write& change) {
  const auto began = now();
  const auto accepted = work_.write(
      [&](const auto& guard) { return work_.cloud_for(type_).apply(id_, change, guard); });
  if (const auto ended = work_.finish(type_, accepted); !ended)
    return ended.error();
  write_times_.push_back(now() - began);
  return done{};
}

result<done> scratch_balancer::add_listener(const oci::configuration& planned,
                                            const std::string& name) {
  const auto& listener = planned.listeners.at(name);
  const auto& set = planned.backend_sets.at(listener.default_backend_set);
  auto added = set.tls ? add(planned.certificates.at(set.tls->certificate_name)) : done{};
  if (added)
    added = add(set);
  for (const auto& hostname : listener.hostnames)
    if (added)
      added = add(planned.hostnames.at(hostname));
  return added ? add(listener) : added;
}

result<oci::load_balancer> scratch_balancer::read() {
  return work_.call([&] { return work_.cloud_for(type_).get(id_); });
}

} // namespace troupe::probe
