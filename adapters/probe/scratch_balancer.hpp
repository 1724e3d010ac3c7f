#pragma once

#include "adapters/probe/workspace.hpp"

namespace troupe::probe {

/// One of the run's two load balancers, and what has been written to it.
class scratch_balancer {
public:
  explicit scratch_balancer(workspace& work) : work_(work) {}

  /// Creating takes two calls, so that OCI can work on both load balancers at once.
  void begin_creating(const oci::new_load_balancer& wanted, const oci::configuration& children);
  result<done> finish_creating();
  /// Waits for a creation that OCI has accepted, after which a list is sure to show its result.
  void settle();

  /// Waits until the change is done.
  result<done> apply(const oci::write& change);

  /// Creates a child, unless the load balancer has one of that name.
  template <oci::is_child Child>
  result<done> add(const Child& child) {
    auto& children = written_.*std::get<oci::children_member<Child>>(oci::child_kinds);
    if (children.contains(child.name))
      return done{};
    auto added = apply({oci::write::verb::create, child});
    if (added)
      children[child.name] = child;
    return added;
  }

  /// Adds one of `planned`'s listeners, after the children that it needs.
  result<done> add_listener(const oci::configuration& planned, const std::string& name);

  result<oci::load_balancer> read();

  const std::string& id() const { return id_; }
  const std::string& address() const { return address_; }
  /// The children as they were created.
  const oci::configuration& written() const { return written_; }

  instant created_at() const { return created_at_; }
  duration creation_time() const { return creation_time_; }
  const std::vector<duration>& write_times() const { return write_times_; }

private:
  workspace& work_;
  balancer type_ = balancer::load_balancer;
  result<std::string> creation_ = failure{fault::unreachable, "it was not created"};
  std::string id_;
  std::string address_;
  oci::configuration written_;
  instant asked_at_;
  instant created_at_;
  duration creation_time_{};
  std::vector<duration> write_times_;
};

} // namespace troupe::probe
