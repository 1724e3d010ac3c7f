#include "adapters/probe/probe.hpp"

#include "adapters/probe/assumptions.hpp"
#include "adapters/probe/leftovers.hpp"
#include "adapters/probe/proposal.hpp"
#include "adapters/probe/quoting.hpp"
#include "adapters/probe/removal.hpp"
#include "adapters/probe/security_group.hpp"
#include "adapters/system/issuer.hpp"

namespace troupe::probe {
namespace {

using doctor::verdict;

constexpr int attempts_per_call = 5;
constexpr oci::bandwidth smallest_shape{10, 10};

/// A key pair from an authority of its own.
oci::certificate new_certificate() {
  const auto issued = issue_certificate({}, "*." + domain, std::chrono::system_clock::now());
  return {"", issued.keys->chain, issued.keys->private_key, issued.authorities.pem};
}

std::string remedy_for_creation(const failure& why, std::string_view resource_type) {
  if (is_forbidden(why))
    return fmt::format("Run `troupe doctor` to check the compartment and subnets, and allow:\n"
                       "Allow group GROUP to manage {} in compartment COMPARTMENT\n"
                       "Allow group GROUP to use virtual-network-family in compartment COMPARTMENT",
                       resource_type);
  return "Run `troupe doctor`, which checks the subnets and the tenancy's limits.";
}

bool is_over_limit(const failure& why) {
  return why.code == "LimitExceeded" || why.code == "QuotaExceeded";
}

/// OCI's own limit. A config's higher one is the tenancy's; under a lower one, groups would fit
/// whether or not they count.
std::size_t conditions_per_policy(const gateway_settings& settings) {
  const auto usual = oci::limits{}.conditions_per_policy;
  const auto limits = settings.traffic.limits.value_or(limit_overrides{});
  return std::max(usual, static_cast<std::size_t>(find_or_empty(limits, "conditionsPerPolicy")));
}

class probe_run {
public:
  probe_run(connections given, const probe_request& asked)
      : version_(given.user_agent),
        work_(std::move(given), attempts_per_call),
        asked_(asked),
        settings_(asked.settings),
        stock_(work_, *settings_.compartment_id) {}

  result<doctor::report> go() {
    if (!find_vcn())
      return report();
    work_.show("Looking for what an earlier probe left");
    const auto found = stock_.take();
    if (!found) {
      fail_set_up("the load balancers or Namespaces could not be listed", found.error(),
                  remedy_for_creation(found.error(), "load-balancers"));
      return report();
    }
    const auto abandoned = find_abandoned(work_, *found);
    for (const auto& line : proposal_for(asked_, self_.name, abandoned))
      work_.tell(line);
    if (!asked_.is_approved())
      return failure{fault::rejected, "nothing was created or removed"};

    self_.expires = to_timestamp(std::chrono::system_clock::now() + longest_run);
    work_.stop_on_signal_or_at(now() + longest_trials);
    try {
      if (remove_abandoned(abandoned))
        set_up_and_try();
    } catch (const std::exception& thrown) {
      note_early_end(thrown);
    }
    clean_up();
    return report();
  }

private:
  /// This also shows that the region is the cluster's. In another, an earlier run would seem to
  /// have left only its Namespace, which would be removed from under its load balancer.
  bool find_vcn() {
    const auto subnet = work_.call(
        [&] { return work_.clouds().edge.network->get_subnet(settings_.subnet_ids->front()); });
    if (subnet)
      vcn_id_ = subnet->vcn_id;
    else
      fail_set_up("the subnet could not be read", subnet.error(),
                  "Check that your OCI profile has the cluster's region.\n"
                      + remedy_for_creation(subnet.error(), "load-balancers"));
    return static_cast<bool>(subnet);
  }

  /// What keeps an earlier run's load balancer would keep this run's too.
  bool remove_abandoned(const inventory::by_run& abandoned) {
    for (const auto& [name, owned] : abandoned)
      if (const auto removed = remove(name, owned.has_namespace); !removed) {
        fail_set_up("what an earlier probe left could not be removed", removed.error(),
                    "Remove that first.");
        return false;
      }
    return true;
  }

  void set_up_and_try() {
    work_.tell("Creating the Namespace and its Pods.");
    auto opened = create_namespace(work_, self_, *settings_.compartment_id);
    // However the last attempt failed, an earlier one may have taken effect.
    has_namespace_ = opened || is_transient(opened.error());
    if (opened)
      opened = hold_lease(work_, self_);
    if (!opened) {
      fail_set_up("its Namespace could not be created", opened.error(),
                  "Run it as a user who may create Namespaces, and anything in them.");
      return;
    }
    const echo_request servers{asked_.image, settings_.traffic.uses_node_ports(), new_certificate(),
                               new_certificate()};
    const auto started = start_echo_pods(work_, self_, servers);
    const auto backends = started ? std::optional{*started} : std::nullopt;
    const auto place = choose_place(backends);
    const auto planned = lay_out(servers.trusted, backends);

    work_.tell("Creating the load balancers.");
    if (const auto created = create_balancers(place, planned); !created) {
      fail_set_up("the load balancer could not be created", created.error(),
                  remedy_for_creation(created.error(), "load-balancers"));
      return;
    }
    testbed bed{work_,
                stock_,
                main_,
                network_,
                place,
                planned,
                backends,
                {work_.loop(), main_.address(), servers.trusted.authorities},
                conditions_per_policy(settings_)};
    bed.without_network = finish_network();
    bed.without_traffic = started ? check_traffic(bed) : without_pods(started.error());
    try_each(bed);
  }

  /// The class's own groups are joined too, since the backends' rules may name them.
  oci::new_load_balancer choose_place(const std::optional<echo_backends>& backends) {
    oci::new_load_balancer place{.display_name = self_.name,
                                 .compartment_id = *settings_.compartment_id,
                                 .subnet_ids = *settings_.subnet_ids,
                                 .is_private = settings_.is_private == true,
                                 .shape = smallest_shape,
                                 .tags = self_.tags()};
    if (settings_.defined_tags)
      place.defined_tags = *settings_.defined_tags;
    if (const auto& ids = settings_.security_group_ids)
      place.groups.ids = {ids->begin(), ids->end()};
    if (!backends || place.groups.ids.size() >= oci::security_groups::most)
      return place;
    work_.show("Creating the network security group");
    if (const auto own = open_security_group(work_, stock_, self_, settings_, vcn_id_, *backends))
      place.groups.ids.insert(*own);
    else
      work_.tell("Going on with no security group of its own: " + to_string(own.error()));
    return place;
  }

  /// If OCI refuses the whole layout, the trials add the doubtful parts one by one.
  result<done> create_balancers(const oci::new_load_balancer& place, const layout& planned) {
    work_.show("Asking OCI");
    main_.begin_creating(place, planned.whole);
    work_.show("Waiting for OCI, which takes about a minute");
    if (stock_.why_unlisted(inventory::kind::network_load_balancer) == nullptr) {
      auto network_place = place;
      network_place.type = balancer::network;
      network_.begin_creating(network_place, planned.network);
    }
    auto created = main_.finish_creating();
    if (created || is_forbidden(created.error()) || is_over_limit(created.error())
        || created.failed_with(fault::timed_out))
      return created;
    work_.tell("Trying again with less in it. OCI answered: " + to_string(created.error()));
    // One that has failed still counts towards the tenancy's limit.
    if (const auto removed = remove_failed_balancer(); !removed)
      return removed;
    main_.begin_creating(place, planned.basic);
    return main_.finish_creating();
  }

  result<done> remove_failed_balancer() {
    const auto found = stock_.take();
    if (!found)
      return found.error();
    for (const auto& each : find_or_empty(*found, self_.name).balancers) {
      if (balancer_of(each.id) == balancer::network)
        continue;
      const auto ended = work_.finish(balancer::load_balancer, work_.begin_deleting(each.id));
      if (!ended)
        return ended.error();
    }
    return done{};
  }

  std::optional<finding> finish_network() {
    const auto* const unlisted = stock_.why_unlisted(inventory::kind::network_load_balancer);
    const auto created = unlisted != nullptr ? *unlisted : network_.finish_creating();
    if (created)
      return std::nullopt;
    return untried(explain("the network load balancer could not be created", created.error()),
                   remedy_for_creation(created.error(), "network-load-balancers"));
  }

  finding without_pods(const failure& why) {
    return untried(explain("the echo Pods did not start", why),
                   "If the nodes cannot pull the image, copy it to your registry and pass "
                   "--probe-image.");
  }

  std::optional<finding> check_traffic(const testbed& bed) {
    work_.show("Waiting for a first answer through the load balancer");
    answer got;
    if (bed.await_first_answer(main_, [&] { return (got = bed.client.get("plain")).is_echo(); }))
      return std::nullopt;
    if (got.has_connected)
      return untried("the load balancer cannot reach the Pods",
                     "Run `troupe doctor`, which checks backendMode and the network rules. "
                     "docs/probe.md lists the ports.");
    return untried(
        "this machine cannot reach the load balancer",
        settings_.is_private == true
            ? "It is private, as the class's are. Run the probe from inside the VCN."
            : "Let this machine through the network rules to the ports in docs/probe.md.");
  }

  void try_each(testbed& bed) {
    work_.tell("Trying the assumptions.");
    for (const auto& each : assumptions()) {
      work_.show(
          fmt::format("{} of {}: {}", findings_.size() + 1, assumptions().size(), each.claim));
      findings_.push_back(each.trial(bed));
    }
    set_up_ = {"probe", verdict::pass, describe_run()};
  }

  std::string describe_run() const {
    auto text = fmt::format("{}, backendMode {}. The load balancer took {:.0f} s to create",
                            version_, settings_.traffic.uses_node_ports() ? "NodePort" : "Pod",
                            to_seconds(main_.creation_time()));
    if (const auto& times = main_.write_times(); !times.empty())
      text += fmt::format(", and {} writes took {:.0f} to {:.0f} s each", times.size(),
                          to_seconds(std::ranges::min(times)), to_seconds(std::ranges::max(times)));
    return text + ".";
  }

  /// The user sees the whole error, and the report what it may.
  std::string explain(const std::string& what, const failure& why) {
    work_.tell("Error: " + what + ": " + to_string(why));
    return what + ": " + without_identifiers(why);
  }

  void fail_set_up(const std::string& what, const failure& why, std::string remedy) {
    set_up_ = {"probe", verdict::fail, "The probe could not start: " + explain(what, why) + ".",
               std::move(remedy)};
    why_untried_ = "the probe could not start";
  }

  void note_early_end(const std::exception& thrown) {
    why_untried_ = dynamic_cast<const stopped*>(&thrown) != nullptr
                       ? thrown.what()
                       : explain("the probe failed", {.message = thrown.what()});
    set_up_ = {"probe", verdict::fail, "It ended early: " + why_untried_ + ".", "Run it again."};
  }

  void clean_up() {
    work_.begin_clean_up();
    work_.tell("Removing what was made.");
    work_.show("Waiting for OCI to finish creating, since it deletes nothing sooner");
    main_.settle();
    network_.settle();
    clean_up_ = clean_up_.value_or(doctor::check{"clean-up", verdict::pass,
                                                 "Everything that the probe made is removed, or "
                                                 "scheduled for deletion if it is a certificate."});
    std::ignore = remove(self_.name, has_namespace_);
    work_.tell(clean_up_->result == verdict::pass ? "Done." : "Done, but something is left.");
  }

  result<done> remove(const std::string& run_name, bool has_namespace) {
    auto removed = remove_run(work_, stock_, run_name, has_namespace);
    if (removed)
      return removed;
    clean_up_ = {"clean-up", verdict::fail,
                 "Something is left, and a load balancer costs money until it is deleted: "
                     + without_identifiers(removed.error()) + ".",
                 "Run the probe again, or delete what has the tag or label troupe-probe, with the "
                 "Namespace last."};
    work_.tell(fmt::format("Error: cannot remove all that is named {}: {}", run_name,
                           to_string(removed.error())));
    return removed;
  }

  doctor::report report() const {
    doctor::report checks{set_up_};
    for (std::size_t index = 0; const auto& each : assumptions()) {
      checks.push_back(
          to_check(each, index < findings_.size() ? findings_[index] : untried(why_untried_)));
      ++index;
    }
    if (clean_up_)
      checks.push_back(*clean_up_);
    return checks;
  }

  std::string version_;
  workspace work_;
  const probe_request& asked_;
  const gateway_settings& settings_;
  inventory stock_;
  run self_{name_prefix + random_text(8)};
  std::string vcn_id_;
  bool has_namespace_ = false;
  scratch_balancer main_{work_};
  scratch_balancer network_{work_};

  doctor::check set_up_;
  /// Those of the first assumptions. The rest have not been tried.
  std::vector<finding> findings_;
  std::string why_untried_;
  std::optional<doctor::check> clean_up_;
};

} // namespace

result<doctor::report> run_trials(connections given, const probe_request& asked) {
  return probe_run{std::move(given), asked}.go();
}

} // namespace troupe::probe
