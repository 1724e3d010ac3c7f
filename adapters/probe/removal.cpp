#include "adapters/probe/removal.hpp"

#include "adapters/probe/marks.hpp"

namespace troupe::probe {
namespace {

constexpr duration removal_patience = 15min;
constexpr int failed_rounds_tolerated = 5;

bool can_be_deleted(oci::lifecycle state) {
  return state == oci::lifecycle::active || state == oci::lifecycle::failed;
}

class remover {
public:
  remover(workspace& work, inventory& stock, std::string run_name, bool has_namespace)
      : work_(work), stock_(stock), name_(std::move(run_name)), has_namespace_(has_namespace) {}

  /// The Namespace goes last. Its Lease is how a later run knows that it may remove the rest, and
  /// the addresses of its Pods must not pass to the user's while a load balancer leads to them.
  result<done> remove_all() {
    int failed_rounds = 0;
    work_.poll(removal_patience, [&] {
      trouble_.reset();
      take_a_round();
      failed_rounds = trouble_ && trouble_->kind != fault::conflict ? failed_rounds + 1 : 0;
      return is_oci_clear_ || failed_rounds > failed_rounds_tolerated;
    });
    if (!is_oci_clear_)
      return trouble_.value_or(failure{fault::timed_out, "the deletion did not end in time"});
    return has_namespace_ ? remove_namespace() : done{};
  }

private:
  /// OCI deletes no group or certificate that a load balancer uses.
  void take_a_round() {
    inventory::by_run found;
    const bool is_all_known = note(stock_.add_from_oci(found));
    auto& owned = found[name_];
    owned.has_namespace = has_namespace_;
    const auto things = describe(name_, owned);
    if (is_all_known)
      work_.set_left(things);
    work_.show("Removing " + join(things, ", "));
    is_oci_clear_ = is_all_known && owned.has_nothing_in_oci();
    for (const auto& each : owned.balancers)
      remove(each);
    if (!owned.balancers.empty())
      return;
    for (const auto& each : owned.groups)
      remove(each);
    for (const auto& each : owned.certificates)
      remove(each);
  }

  template <class T>
  bool note(const result<T>& outcome) {
    if (!outcome)
      trouble_ = outcome.error();
    return static_cast<bool>(outcome);
  }

  /// It stays ACTIVE while its deletion is queued behind another write.
  void remove(const oci::load_balancer& target) {
    auto& cloud = work_.cloud_for(balancer_of(target.id));
    if (const auto* asked = find_or_null(deletions_, target.id)) {
      const auto read = work_.call([&] { return cloud.get_work_request(*asked); });
      if (read && read->state == oci::work_request::progress::failed) {
        deletions_.erase(target.id);
        trouble_ = failure{fault::conflict, read->error_message, read->error_code};
      }
    } else if (can_be_deleted(target.state)) {
      if (const auto accepted = work_.begin_deleting(target.id); note(accepted))
        deletions_[target.id] = *accepted;
    }
  }

  /// The group's own rules name the backends' groups that have rules of this run's.
  void remove(const oci::security_group& target) {
    if (!can_be_deleted(target.state))
      return;
    const auto rules = rules_in(target.id);
    if (!note(rules))
      return;
    std::set<std::string> backend_groups;
    for (const auto& each : *rules)
      if (each.admits.is_peer_a_group)
        backend_groups.insert(each.admits.peer);
    if (std::ranges::all_of(backend_groups, [&](const auto& id) { return remove_rules_from(id); }))
      note(delete_part(target));
  }

  void remove(const oci::service_certificate& target) {
    if (can_be_deleted(target.state))
      note(work_.write([&](const auto& guard) {
        return work_.probe_api().schedule_deletion(target.id, guard);
      }));
  }

  bool remove_rules_from(const std::string& group_id) {
    const auto rules = rules_in(group_id);
    if (!rules)
      return rules.failed_with(fault::not_found) || note(rules);
    const auto own = filtered(*rules, [&](const auto& each) { return each.description == name_; });
    return own.empty() || note(delete_part(oci::group_rules{group_id, own}));
  }

  result<std::vector<oci::security_rule>> rules_in(const std::string& group_id) {
    return work_.call([&] { return work_.clouds().edge.network->list_rules(group_id); });
  }

  result<std::string> delete_part(decltype(oci::edge_write::part) part) {
    return work_.write([&](const auto& guard) {
      return work_.clouds().edge.network->apply({oci::write::verb::remove, part}, guard);
    });
  }

  /// Once the deletion is accepted Kubernetes finishes it, so running out of patience is no
  /// failure.
  result<done> remove_namespace() {
    const auto path = namespace_path(name_);
    if (const auto asked = work_.call_cluster("DELETE", path);
        !asked && !asked.failed_with(fault::not_found))
      return asked.error();
    work_.set_left({});
    work_.poll(1min, [&] { return !work_.call_cluster("GET", path); });
    return done{};
  }

  workspace& work_;
  inventory& stock_;
  std::string name_;
  bool has_namespace_;
  /// The work request that deletes each load balancer.
  string_map deletions_;
  /// The last failure of this round.
  std::optional<failure> trouble_;
  bool is_oci_clear_ = false;
};

} // namespace

result<done> remove_run(workspace& work, inventory& stock, const std::string& run_name,
                        bool has_namespace) {
  return remover{work, stock, run_name, has_namespace}.remove_all();
}

} // namespace troupe::probe
