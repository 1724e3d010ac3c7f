#include "actors/rules/compile/tuning.hpp"

#include "actors/rules/core/reachability.hpp"

namespace troupe::rules {
namespace {

constexpr int least_network_interval_ms = 10'000;

/// One for each member that gets traffic; or nothing, if any is not known.
std::optional<std::vector<backend_tuning>> tunings_of(const backend_group& group,
                                                      const backend_supply& supply) {
  std::vector<backend_tuning> tunings;
  for (const auto& [target, weight, is_left_out] : group.members) {
    if (is_left_out)
      continue;
    const auto report = supply.services.find(target.service);
    if (report == supply.services.end())
      return std::nullopt;
    tunings.push_back(find_or_empty(report->second->tuning, target.key()));
  }
  return tunings;
}

template <class Predicate>
bool is_reached_by(const oci::configuration& config, const std::string& set, Predicate is_meant) {
  return std::ranges::any_of(config.listeners, [&](const auto& entry) {
    return is_meant(entry.second) && leads_to(config, entry.second, set);
  });
}

class set_tuner {
public:
  set_tuner(oci::backend_set& set, std::vector<backend_tuning> tunings, std::string& remark)
      : set_(set), tunings_(std::move(tunings)), remark_(remark) {}

  void set_health_check(bool uses_nodes, bool is_network) {
    const auto* const field = "healthCheck";
    auto check = agreed(&backend_tuning::health, field);
    if (!check)
      return;
    if (check->port == 0)
      check->port = set_.health.port;
    if (uses_nodes && check->port != 0) {
      pass_over(field, "the nodes do not have its port");
    } else if (set_.fails_open && check->port == 0) {
      pass_over(field, "it names no TCP port to check UDP backends on");
    } else {
      check->is_plaintext = check->is_plaintext && !is_network;
      if (is_network && check->interval_ms < least_network_interval_ms) {
        check->interval_ms = least_network_interval_ms;
        pass_over("healthCheck.intervalSeconds",
                  "a network load balancer checks every 10 s at most");
      }
      set_.health = *check;
      set_.fails_open = false;
    }
  }

  void set_algorithm(bool is_network) {
    const auto* const field = "algorithm";
    const auto algorithm = agreed(&backend_tuning::algorithm, field);
    if (algorithm.empty())
      return;
    if (is_network && algorithm != "IP_HASH")
      pass_over(field, "a network load balancer only hashes");
    else
      set_.policy = is_network ? "TWO_TUPLE" : algorithm;
  }

  void set_cookie(const oci::configuration& wanted, const oci::configuration& observed) {
    const auto* const field = "cookiePersistence";
    const auto cookie = agreed(&backend_tuning::cookie, field);
    if (!cookie)
      return;
    const auto is_stream = [](const auto& listener) {
      return oci::carries_streams(listener.protocol);
    };
    const auto is_plain = [](const auto& listener) { return !listener.tls; };
    if (is_reached_by(wanted, set_.name, is_stream))
      pass_over(field, "its listener does not read HTTP");
    else if (cookie->is_secure
             && (is_reached_by(wanted, set_.name, is_plain)
                 || is_reached_by(observed, set_.name, is_plain)))
      pass_over(field, "the cookie is secure, and a plain HTTP listener reaches the Service");
    else
      set_.cookie = cookie;
  }

private:
  template <class Setting>
  Setting agreed(Setting backend_tuning::* setting, const std::string& field) {
    const auto& first = tunings_.front().*setting;
    if (std::ranges::all_of(tunings_, [&](const auto& each) { return each.*setting == first; }))
      return first;
    pass_over(field, "the rule's Services share a backend set, and do not all have the same");
    return {};
  }

  void pass_over(const std::string& field, const std::string& why) {
    remark_ += (remark_.empty() ? "the " : "; and the ") + field
               + " of its BackendPolicy has no effect, since " + why;
  }

  oci::backend_set& set_;
  std::vector<backend_tuning> tunings_;
  std::string& remark_;
};

} // namespace

void tune_backend_sets(oci::configuration& wanted,
                       const std::map<std::string, backend_group>& groups,
                       const backend_supply& supply, const oci::configuration& observed,
                       const names& naming, remarks_by_set& remarks) {
  for (const auto& [name, group] : groups) {
    auto& set = wanted.backend_sets.at(name);
    if (auto tunings = tunings_of(group, supply)) {
      set_tuner tuner{set, std::move(*tunings), remarks[name]};
      tuner.set_health_check(supply.nodes.has_value(), naming.is_for_network());
      tuner.set_algorithm(naming.is_for_network());
      tuner.set_cookie(wanted, observed);
    } else if (const auto held = observed.backend_sets.find(name);
               held != observed.backend_sets.end()) {
      const auto& present = held->second;
      std::tie(set.health, set.fails_open, set.policy, set.cookie) =
          std::tie(present.health, present.fails_open, present.policy, present.cookie);
    }
  }
}

std::vector<parent_status> status_of(const backend_policy& policy, const policy_context& around,
                                     const entry_filter& is_ours, const observation& seen) {
  const auto rejected = why_not_attached(policy, around);
  return ancestors_of(policy, around, is_ours, [&](parent_status& entry) {
    condition_editor{entry.conditions, seen}.set_true_unless(
        "Accepted", rejected,
        "the policy is attached; a route's Programmed condition says if part of it has no effect");
  });
}

} // namespace troupe::rules
