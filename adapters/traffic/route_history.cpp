#include "adapters/traffic/route_history.hpp"

#include "adapters/traffic/requests.hpp"

namespace troupe::traffic {

void route_history::count(const request_record& request, instant now) {
  if (seconds_.empty() || now - seconds_.back().start >= 1s) {
    std::erase_if(seconds_, [&](const one_second& each) { return each.is_too_old(now); });
    seconds_.push_back({now});
  }
  seconds_.back().requests += request.is_correction ? 0 : 1;
  seconds_.back().errors += is_error(request) ? 1 : 0;
}

void route_history::add_failure(failed_request failed) {
  if (failures_.size() == route_traffic::most_failures)
    failures_.erase(failures_.begin());
  failures_.push_back(std::move(failed));
}

route_traffic route_history::summary(instant now) const {
  route_traffic seen{.failures = {failures_.rbegin(), failures_.rend()}};
  for (const auto& each : seconds_) {
    if (!each.is_too_old(now)) {
      seen.requests += each.requests;
      seen.errors += each.errors;
    }
  }
  return seen;
}

} // namespace troupe::traffic
