#include "actors/rules/compile/fill.hpp"

#include "actors/rules/compile/weights.hpp"
#include "actors/rules/core/reachability.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace troupe::rules {
namespace {

/// How far a share may be from its weight, in percentage points.
constexpr double promised_accuracy = 1;

/// What each may have of `room`: its need, or an even share of what the smaller ones leave.
std::vector<std::size_t> ration(std::vector<std::size_t> needs, std::size_t room) {
  std::vector<std::size_t*> smallest_first;
  smallest_first.reserve(needs.size());
  for (auto& need : needs)
    smallest_first.push_back(&need);
  std::ranges::stable_sort(smallest_first, {}, [](const auto* need) { return *need; });
  for (auto takers = needs.size(); auto* need : smallest_first) {
    *need = std::min(*need, room / takers--);
    room -= *need;
  }
  return needs;
}

/// One for each member; or nothing, if any is not known.
std::optional<std::vector<destinations>> destinations_of(const backend_group& group,
                                                         const backend_supply& supply) {
  std::vector<destinations> all;
  for (const auto& [target, weight, is_left_out] : group.members) {
    auto found = is_left_out
                     ? destinations{{}, "Service " + to_string(target.service) + " is not resolved"}
                     : destinations_of(target, supply);
    if (!found)
      return std::nullopt;
    all.push_back(std::move(*found));
  }
  return all;
}

class set_filler {
public:
  set_filler(const backend_group& group, const backend_supply& supply,
             const std::set<oci::backend>& present)
      : group_(group), sources_(destinations_of(group, supply)), present_(present) {}

  std::size_t need() const {
    const auto sizes = member_sizes();
    return sources_ ? std::reduce(sizes.begin(), sizes.end()) : present_.size();
  }

  /// Returns the remark.
  std::string fill(oci::backend_set& set, std::size_t room, const oci::limits& limits) const {
    if (!sources_) {
      set.backends = present_;
      trim(set.backends, room, present_);
      return set.backends.empty() ? "the endpoints of its Service are not known" : "";
    }
    const auto allowed = ration(member_sizes(), room);
    std::vector<weighted_service> services;
    std::string remark;
    for (std::size_t index = 0; index < allowed.size(); ++index) {
      const auto& member = group_.members[index];
      auto& service =
          services.emplace_back(weighted_service{member.weight, (*sources_)[index].backends});
      if (service.endpoints.size() > allowed[index])
        remark = fmt::format("its limit of {} backends leaves out some endpoints of Service {}",
                             room == limits.backends_per_set ? room : limits.backends,
                             to_string(member.target.service));
      trim(service.endpoints, allowed[index], present_);
    }
    auto merged = merge(services);
    set.backends = std::move(merged.backends);
    if (set.backends.empty())
      return remark.empty() ? sources_->front().why_none : remark;
    return describe_error(merged.shares).value_or(remark);
  }

  /// A backend that is leaving is drained if the set has it, and is never added. Each takes one of
  /// `room`. A cookie still leads to a drained backend, so a set that `is_sticky` lets it go next.
  void add_drained(oci::backend_set& set, bool is_sticky, std::size_t& room,
                   const oci::limits& limits) const {
    if (!sources_ || set.backends.empty())
      return;
    for (auto held : present_) {
      const bool is_leaving = std::ranges::any_of(*sources_, [&](const destinations& source) {
        return source.leaving.contains({held.address, held.port});
      });
      if (!is_leaving || (is_sticky && held.drain) || has_endpoint(set.backends, held) || room == 0
          || set.backends.size() >= limits.backends_per_set)
        continue;
      held.drain = true;
      set.backends.insert(held);
      --room;
    }
  }

private:
  std::vector<std::size_t> member_sizes() const {
    std::vector<std::size_t> sizes;
    if (sources_)
      for (const auto& each : *sources_)
        sizes.push_back(each.backends.size());
    return sizes;
  }

  std::optional<std::string> describe_error(const std::vector<double>& shares) const {
    const auto total =
        sum_of(group_.members, [](const auto& each) -> double { return each.weight; });
    std::optional<std::string> described;
    auto worst = promised_accuracy;
    std::string cause = "OCI's weights run only from 1 to 100";
    for (std::size_t index = 0; index < shares.size(); ++index) {
      const auto& member = group_.members[index];
      const auto asked = 100 * member.weight / total;
      const auto error = std::abs(shares[index] - asked);
      if ((*sources_)[index].backends.empty())
        cause = (*sources_)[index].why_none;
      if (error <= worst + 1e-9)
        continue;
      worst = error;
      described = fmt::format("Service {} gets {:.1f}% of its rule's requests, {:.1f} points off "
                              "its share of {:.1f}%: ",
                              to_string(member.target.service), shares[index], error, asked);
    }
    return described ? std::optional{*described + cause} : std::nullopt;
  }

  const backend_group& group_;
  std::optional<std::vector<destinations>> sources_;
  const std::set<oci::backend>& present_;
};

} // namespace

remarks_by_set fill_backend_sets(oci::configuration& wanted,
                                 const std::map<std::string, backend_group>& groups,
                                 const backend_supply& supply, const oci::configuration& observed,
                                 const std::set<std::string>& fixed_sets,
                                 const oci::limits& limits) {
  auto room = limits.backends;
  for (const auto& name : fixed_sets)
    if (!wanted.backend_sets.contains(name))
      room -= std::min(room, backends_in(observed, name).size());

  std::vector<set_filler> fillers;
  std::vector<std::size_t> needs;
  needs.reserve(groups.size());
  for (const auto& [name, group] : groups)
    needs.push_back(fillers.emplace_back(group, supply, backends_in(observed, name)).need());
  for (auto& need : needs)
    need = std::min(need, limits.backends_per_set);
  const auto allowed = ration(std::move(needs), room);

  remarks_by_set remarks;
  for (std::size_t index = 0; const auto& [name, group] : groups) {
    auto& set = wanted.backend_sets.at(name);
    remarks[name] = fillers[index].fill(set, allowed[index], limits);
    room -= std::min(room, set.backends.size());
    ++index;
  }
  for (std::size_t index = 0; const auto& [name, group] : groups) {
    const bool is_sticky = find_or_empty(observed.backend_sets, name).cookie.has_value();
    fillers[index++].add_drained(wanted.backend_sets.at(name), is_sticky, room, limits);
  }
  return remarks;
}

bool stops_traffic(const oci::backend_set& next, const oci::configuration& observed) {
  return std::ranges::any_of(backends_in(observed, next.name), [&](const oci::backend& held) {
    return !held.drain && !held.offline && !has_endpoint(next.backends, held);
  });
}

void trim(std::set<oci::backend>& backends, std::size_t room,
          const std::set<oci::backend>& present) {
  if (backends.size() <= room)
    return;
  std::vector<oci::backend> ordered{backends.begin(), backends.end()};
  std::ranges::stable_partition(ordered,
                                [&](const auto& each) { return has_endpoint(present, each); });
  ordered.resize(room);
  backends = {ordered.begin(), ordered.end()};
}

} // namespace troupe::rules
