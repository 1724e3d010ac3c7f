#include "actors/load_balancer/failure_tracker.hpp"

namespace troupe {
namespace {

/// A 404, 409 or 412 usually means only that our picture was out of date.
constexpr int stale_reads_tolerated = 2;

template <class T>
T& ensure(std::optional<T>& slot) {
  return slot ? *slot : slot.emplace(T{});
}

} // namespace

void failure_tracker::read_failed(const failure& why, instant now) {
  back_off(ensure(reading_), why, now);
}

void failure_tracker::write_succeeded(const rules::planned_write& attempt, instant now) {
  writing_.reset();
  // If OCI stores something other than what it is sent, writing again would go on for ever.
  const auto target = oci::target_of(attempt.change);
  auto& record = targets_[target];
  if (record.written != attempt.change)
    record = {.written = attempt.change};
  else if (++record.stale_reads >= stale_reads_tolerated)
    back_off(record, {fault::conflict, "OCI accepts " + target + ", but it reads back differently"},
             now);
  for (const auto& route : attempt.routes)
    routes_.erase(route);
}

void failure_tracker::write_failed(const rules::planned_write& attempt, const failure& why,
                                   instant now) {
  const auto target = oci::target_of(attempt.change);
  switch (why.kind) {
  case fault::conflict:
  case fault::not_found:
    if (++targets_[target].stale_reads > stale_reads_tolerated)
      back_off(targets_[target], why, now);
    break;
  case fault::rejected:
    writing_.reset();
    if (!attempt.routes.empty() || attempt.adds_unowned_rules)
      policy_refused(attempt, why, now);
    else if (attempt.change.action == oci::write::verb::create)
      back_off_for_long(targets_[target], why, now);
    else
      back_off(targets_[target], why, now);
    break;
  case fault::unavailable:
  case fault::timed_out: {
    const bool is_repeated = writing_.has_value();
    back_off(ensure(writing_), why, now);
    // In case this one write is what OCI chokes on, the others get the first turn after the pause.
    if (is_repeated)
      targets_[target].retry_at = paused_until() + 1s;
    break;
  }
  default:
    back_off(ensure(writing_), why, now);
  }
}

void failure_tracker::policy_refused(const rules::planned_write& attempt, const failure& why,
                                     instant now) {
  const auto target = oci::target_of(attempt.change);
  const auto route = attempt.route_to_blame();
  batch_limit_ = route ? std::nullopt : std::optional{attempt.routes.size() / 2};
  if (!route || route->empty()) {
    back_off(targets_[target], why, now);
    return;
  }
  targets_.erase(target);
  back_off_for_long(routes_[*route], why, now);
}

void failure_tracker::back_off(failure_record& record, const failure& why, instant now) {
  record.why = why;
  record.retry_at = now + record.pause.next(random_);
}

void failure_tracker::back_off_for_long(failure_record& record, const failure& why, instant now) {
  record.why = why;
  record.retry_at = now + record.long_pause.next(random_);
}

void failure_tracker::hasten(instant now) {
  for (auto* records : {&targets_, &routes_})
    for (auto& [name, record] : *records)
      record.retry_at = std::min(record.retry_at, std::max(now + 30s, paused_until() + 1s));
}

void failure_tracker::keep_only(const std::set<std::string>& targets,
                                const std::set<rules::route_tag>& routes) {
  std::erase_if(targets_, [&](const auto& entry) { return !targets.contains(entry.first); });
  std::erase_if(routes_, [&](const auto& entry) { return !routes.contains(entry.first); });
  if (routes.size() == routes_.size())
    batch_limit_.reset();
  if (targets.empty())
    writing_.reset();
}

instant failure_tracker::paused_until() const {
  return std::max(reading_ ? reading_->retry_at : instant{},
                  writing_ ? writing_->retry_at : instant{});
}

std::optional<instant> failure_tracker::next_retry(instant now) const {
  std::optional<instant> soonest;
  for (const auto* records : {&targets_, &routes_})
    for (const auto& [name, record] : *records)
      if (record.retry_at > now)
        soonest = std::min(soonest.value_or(record.retry_at), record.retry_at);
  return soonest;
}

rules::exclusions failure_tracker::exclusions_at(instant now) const {
  rules::exclusions excluded;
  excluded.batch_limit = batch_limit_.value_or(excluded.batch_limit);
  for (const auto& [target, record] : targets_)
    if (record.retry_at > now)
      excluded.backed_off_targets.insert(target);
  for (const auto& [route, record] : routes_)
    (record.retry_at > now ? excluded.backed_off_routes : excluded.suspect_routes).insert(route);
  return excluded;
}

rules::failures failure_tracker::standing() const {
  rules::failures known;
  if (const auto& overall = reading_ ? reading_ : writing_)
    known.overall = overall->why;
  for (const auto& [target, record] : targets_)
    if (record.why)
      known.by_target[target] = *record.why;
  for (const auto& [route, record] : routes_)
    if (record.why)
      known.by_route[route] = *record.why;
  return known;
}

} // namespace troupe
