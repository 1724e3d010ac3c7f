#include "actors/rules/resolve/resolve.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/resolve/filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace troupe::rules {
namespace {

struct checked_backend {
  weighted_backend member;
  shared<backend_trust> tls;
  std::optional<rejection> broken;
};

/// Nothing if the text is not a port; 0 if it is empty.
std::optional<int> parse_port(const std::string& text) {
  constexpr int highest_port = 65'535;
  const auto* const end = text.data() + text.size();
  int port = 0;
  const bool is_port = std::from_chars(text.data(), end, port) == std::from_chars_result{end}
                       && port >= 1 && port <= highest_port;
  return is_port || text.empty() ? std::optional{port} : std::nullopt;
}

std::optional<std::string> unsupported_field(const route_rule& rule) {
  if (!rule.unsupported_fields.empty())
    return rule.unsupported_fields.front() + " is not supported";
  for (std::size_t index = 0; index < rule.matches.size(); ++index)
    if (const auto obstacle = obstacle_to(normalized(rule.matches[index])))
      return fmt::format("matches[{}].{}", index, *obstacle);
  return obstacle_to_filters(rule);
}

resolved_rule with_matches_of(const route_rule& rule) {
  resolved_rule sorted;
  for (const auto& written : rule.matches) {
    auto match = normalized(written);
    (obstacle_to(match) ? sorted.dropped_matches : sorted.matches).push_back(std::move(match));
  }
  return sorted;
}

bool same_tls(const shared<backend_trust>& one, const shared<backend_trust>& other) {
  return one && other ? *one == *other : one == other;
}

/// A backend set has one TLS setting, so the heaviest backend's holds.
void leave_out_odd_ones(std::vector<checked_backend>& backends) {
  const auto heaviest = *std::ranges::max_element(
      backends, {}, [](const auto& each) { return each.broken ? 0 : each.member.weight; });
  for (auto& each : backends)
    if (!each.broken && !same_tls(each.tls, heaviest.tls))
      each.broken = {bad_policy,
                     fmt::format("Services {} and {} share a backend set, so they need the same "
                                 "BackendTLSPolicy settings",
                                 to_string(heaviest.member.target.service),
                                 to_string(each.member.target.service))};
}

class resolver {
public:
  resolver(const route& subject, const referents& found, const backend_security& security)
      : subject_(subject), found_(found), security_(security) {}

  resolution resolve() && {
    for (const auto& rule : subject_.rules)
      resolved_.rules.push_back(resolve_rule(rule));
    return std::move(resolved_);
  }

private:
  resolved_rule resolve_rule(const route_rule& rule) {
    auto served = with_matches_of(rule);
    auto backends = check_backends(rule);
    auto identity = identity_of(rule);
    if (const auto unsupported = unsupported_field(rule)) {
      served.why_closed = fmt::format("spec.rules[{}].{}", resolved_.rules.size(), *unsupported);
      resolved_.unsupported.push_back(served.why_closed);
    } else if (!parse_port(subject_.health_check_port)) {
      served.why_closed = "the annotation for its health check port is not a port number";
      resolved_.unsupported.push_back(served.why_closed);
    } else if (rule.redirection) {
      served.redirection = rule.redirection;
    } else if (backends.empty()) {
      served.why_closed = "it has no backend with a weight";
    } else {
      served.header_edits = header_edits_of(rule);
      add_backends(served, std::move(backends), std::move(identity));
    }
    return served;
  }

  /// Returns those with a weight, each Service port once.
  std::vector<checked_backend> check_backends(const route_rule& rule) {
    std::vector<checked_backend> backends;
    for (const auto& ref : rule.backends) {
      auto checked = check(ref);
      note_broken(checked.broken);
      const auto twin = std::ranges::find_if(backends, [&](const auto& each) {
        return each.member.target == checked.member.target && each.broken == checked.broken;
      });
      if (twin != backends.end())
        twin->member.weight += ref.weight;
      else if (ref.weight > 0)
        backends.push_back(std::move(checked));
    }
    return backends;
  }

  void add_backends(resolved_rule& served, std::vector<checked_backend> backends,
                    std::string identity) {
    leave_out_odd_ones(backends);
    backend_group group{.identity = backends.size() > 1 ? std::move(identity) : "",
                        .health_check_port = parse_port(subject_.health_check_port).value_or(0)};
    std::string why_broken;
    for (const auto& each : backends) {
      group.members.push_back({each.member.target, each.member.weight, each.broken.has_value()});
      note_broken(each.broken);
      if (each.broken)
        why_broken = each.broken->message;
      else
        group.tls = each.tls;
    }
    if (std::ranges::all_of(group.members, &weighted_backend::is_left_out)) {
      served.why_closed = why_broken;
      resolved_.backend_trouble = subject_.id().is_stream()
                                      ? "its backend is not resolved, so its traffic is dropped"
                                      : "a rule's backend is not resolved, so its requests get 502";
      return;
    }
    if (!why_broken.empty() && resolved_.backend_trouble.empty())
      resolved_.backend_trouble = describe_lost_share(group);
    served.backends = std::move(group);
  }

  std::string describe_lost_share(const backend_group& group) const {
    double lost = 0;
    double total = 0;
    for (const auto& each : group.members) {
      lost += each.is_left_out ? each.weight : 0;
      total += each.weight;
    }
    return fmt::format("{:.1f}% of the requests of spec.rules[{}] are for a backend that is not "
                       "resolved, and go to its others, since OCI cannot fail a share",
                       100 * lost / total, resolved_.rules.size());
  }

  /// It names the Services, and not the rule's place, so that a rule that is put in ahead never
  /// takes over a set that live traffic for other Services flows through.
  std::string identity_of(const route_rule& rule) {
    std::set<std::string> targets;
    for (const auto& ref : rule.backends)
      targets.insert(fmt::format("{}:{}", to_string(ref.target.key), ref.port.value_or(0)));
    const auto services = fmt::to_string(fmt::join(targets, ","));
    return fmt::format("{} {}/{} {} {}", subject_.meta.key.name, subject_.route_kind().name,
                       subject_.meta.key.ns, services, rules_with_[services]++);
  }

  checked_backend check(const backend_ref& ref) const {
    const auto led = follow(subject_, ref, found_, security_.policies);
    checked_backend checked{{led.target, ref.weight}, nullptr, led.broken};
    if (checked.broken)
      return checked;
    const auto& [policy, misses_its_port] = led.governed;
    if (policy && !misses_its_port && security_.trust.contains(policy->meta.key))
      checked.tls = security_.trust.at(policy->meta.key);
    if (policy && !checked.tls)
      checked.broken = led.policy_is_bad();
    else if (const auto why = why_not_spoken(*led.port, checked.tls != nullptr))
      checked.broken = led.cannot_speak(*why);
    return checked;
  }

  std::optional<std::string> why_not_spoken(const service::port& port, bool uses_tls) const {
    if (subject_.id().is_stream())
      return std::nullopt;
    if (port.app_protocol == "kubernetes.io/h2c")
      return "OCI never sends HTTP/2 in the clear";
    if (port.app_protocol == "grpc" && &subject_.route_kind() != &grpc_route::type)
      return "OCI sends it HTTP/1.1";
    if (expects_tls(port) && !uses_tls)
      return "no BackendTLSPolicy";
    return std::nullopt;
  }

  void note_broken(const std::optional<rejection>& why) {
    if (!resolved_.broken_reference)
      resolved_.broken_reference = why;
  }

  const route& subject_;
  const referents& found_;
  const backend_security& security_;
  /// How many rules so far name each list of Services.
  std::map<std::string, int> rules_with_;
  resolution resolved_;
};

} // namespace

std::vector<reference> references_of(const route& subject) {
  std::vector<reference> refs;
  for (const auto& rule : subject.rules)
    for (const auto& ref : rule.backends)
      if (names_a<service>(ref.target))
        refs.push_back(reference_to(subject, ref));
  return refs;
}

resolution resolve(const route& subject, const referents& found, const backend_security& security) {
  return resolver{subject, found, security}.resolve();
}

} // namespace troupe::rules
