#include "actors/rules/compile/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace troupe::rules {
namespace {

constexpr int greatest_weight = 100;
/// Within this many percentage points, even weights for a Service's endpoints matter more than its
/// exact share.
constexpr double tolerated_error = 0.5;

/// The sum of the weights of each Service's endpoints.
using totals = std::vector<double>;

std::vector<double> as_percentages(std::vector<double> parts) {
  const auto whole = std::reduce(parts.begin(), parts.end());
  for (auto& part : parts)
    part = whole > 0 ? 100 * part / whole : 0;
  return parts;
}

/// As large as OCI allows, which makes rounding matter least. Services may share endpoints.
totals ideal_totals(const std::vector<weighted_service>& services) {
  std::map<oci::backend, double> loads;
  double busiest = 0;
  for (const auto& [weight, endpoints] : services)
    for (const auto& each : endpoints)
      busiest = std::max(busiest, loads[each] += weight / static_cast<double>(endpoints.size()));
  totals ideal;
  for (const auto& [weight, endpoints] : services)
    ideal.push_back(endpoints.empty() ? 0 : weight * (greatest_weight / busiest));
  return ideal;
}

/// With `is_even`, the weight is rounded to a multiple of the number of endpoints.
totals rounded(totals ideal, const std::vector<weighted_service>& services, bool is_even) {
  for (std::size_t index = 0; index < ideal.size(); ++index) {
    const auto step = is_even ? static_cast<double>(services[index].endpoints.size()) : 1;
    if (ideal[index] > 0)
      ideal[index] = step * std::max(1.0, std::round(ideal[index] / step));
  }
  return ideal;
}

bool is_near(const totals& one, const totals& other) {
  return std::ranges::equal(as_percentages(one), as_percentages(other),
                            [](double a, double b) { return std::abs(a - b) <= tolerated_error; });
}

std::set<oci::backend> spread(const totals& amounts,
                              const std::vector<weighted_service>& services) {
  std::map<oci::backend, int> weights;
  for (std::size_t index = 0; index < services.size(); ++index) {
    auto left = static_cast<int>(amounts[index]);
    auto takers = static_cast<int>(services[index].endpoints.size());
    for (const auto& each : services[index].endpoints) {
      const auto portion = left / takers--;
      left -= portion;
      weights[each] = std::min(weights[each] + portion, greatest_weight);
    }
  }

  int divisor = 0;
  for (const auto& [endpoint, weight] : weights)
    divisor = std::gcd(divisor, weight);
  std::set<oci::backend> backends;
  for (const auto& [endpoint, weight] : weights)
    if (weight > 0)
      backends.insert({endpoint.address, endpoint.port, weight / divisor});
  return backends;
}

} // namespace

merged_set merge(const std::vector<weighted_service>& services) {
  const auto ideal = ideal_totals(services);
  auto amounts = rounded(ideal, services, true);
  if (!is_near(amounts, ideal))
    amounts = rounded(ideal, services, false);
  return {spread(amounts, services), as_percentages(amounts)};
}

} // namespace troupe::rules
