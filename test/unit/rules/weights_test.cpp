#define CAF_SUITE weights

#include "actors/rules/resolve/lower_to_oci.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"
#include "test/unit/support/simulation.hpp"

#include <fmt/core.h>

#include <numeric>

namespace weights_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using numbers = std::vector<int>;

std::string service_at(std::size_t index) {
  return "s" + std::to_string(index);
}

/// One rule, over the Services s0, s1 and so on.
rules::gateway_input split(const numbers& weights) {
  http_route subject;
  subject.meta = named("canary");
  auto& backends = subject.rules.emplace_back().backends;
  rules::referents found;
  for (const int weight : weights) {
    service made;
    made.meta = named(service_at(backends.size()));
    made.ports = {{"http", 80}};
    found.services[made.meta.key] = share(made);
    backends.push_back({{{"", "Service"}, made.meta.key}, 80, weight});
  }
  return serving({report_of("canary", rules::lower_to_oci(rules::resolve(subject, found)).rules)});
}

simulation splitting(const numbers& weights, const numbers& pod_counts) {
  simulation model{{split(weights)}};
  for (std::size_t index = 0; index < pod_counts.size(); ++index)
    model.ready[service_at(index)] = pods(pod_counts[index], 1000 * static_cast<int>(index));
  return model;
}

const oci::backend_set& set_in(const oci::configuration& config) {
  return config.backend_sets.at(config.policies.at("troupe_http_80").rules.at(0).backend_set);
}

/// In percent, by the weights that OCI holds.
double share_of(const simulation& model, std::size_t index) {
  double own = 0;
  double all = 0;
  for (const auto& each : set_in(model.observed).backends) {
    all += each.weight;
    own += model.ready.at(service_at(index)).contains({each.address, each.port}) ? each.weight : 0;
  }
  return 100 * own / all;
}

double worst_error(const simulation& model, const numbers& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  double worst = 0;
  for (std::size_t index = 0; index < weights.size(); ++index)
    worst = std::max(worst, std::abs(share_of(model, index) - (100 * weights[index] / total)));
  return worst;
}

int any_pod_count() {
  return 1 + below(one_of<int>({2, 10, 100}));
}

void shares_are_near_or_remarked_on() {
  numbers weights;
  numbers pod_counts;
  for (int count = 2 + below(4); count > 0; --count) {
    weights.push_back((weights.empty() ? 1 : 0) + below(one_of<int>({3, 100, 1'000'000})));
    pod_counts.push_back(!pod_counts.empty() && one_in(10) ? 0 : any_pod_count());
  }
  auto model = splitting(weights, pod_counts);
  model.settle();
  const auto error = worst_error(model, weights);
  const auto remark = model.outcomes().at(0).detail;
  demand(error <= 1 + 1e-6 ? remark.empty()
                           : has_text{}(remark, fmt::format("{:.1f} points off", error)),
         fmt::format("it is {} points off, and says: {}", error, remark));
  for (std::size_t index = 0; index < weights.size(); ++index)
    demand(weights[index] > 0 || share_of(model, index) == 0, "weight 0 gets requests");
}

void a_canary_step_is_exact_and_one_write() {
  const auto first = 1 + below(99);
  const numbers pod_counts{any_pod_count(), any_pod_count()};
  auto model = splitting({90, 10}, pod_counts);
  model.settle();
  const auto name = set_in(model.observed).name;
  model.gateways = {split({50, 50})};
  demand(model.settle() == strings{"update backend set " + name}, "it is not one write");
  model.gateways = {split({first, 100 - first})};
  model.settle();
  demand(worst_error(model, {first, 100 - first}) <= 1, "a share is over 1 point off");
}

} // namespace

CAF_TEST(each Service is within a point of its share or status says how far off) {
  CHECK_EQUAL(counterexample(300, shares_are_near_or_remarked_on), "");
}

CAF_TEST(a canary step is one write and within a point whatever the pod counts) {
  CHECK_EQUAL(counterexample(200, a_canary_step_is_exact_and_one_write), "");
}

CAF_TEST(the share of a Service with no pods goes to the rest and status says why) {
  auto model = splitting({90, 10}, {3, 0});
  model.settle();
  CAF_CHECK(set_in(model.observed).backends == pods(3, 0));
  CHECK_CONTAINS(model.outcomes().at(0).detail, "10.0 points off");
  CHECK_CONTAINS(model.outcomes().at(0).detail, "Service shop/s1 has no ready");
}

CAF_TEST(a rule with one weighted backend left uses the set of the Service) {
  CHECK_EQUAL(set_in(splitting({0, 7}, {1, 1}).wanted()).name, set_of("s1"));
}

CAF_TEST(a pod of two Services is listed once with both shares) {
  auto model = splitting({50, 50}, {});
  model.ready = {{"s0", pods(2, 1)}, {"s1", pods(2, 2)}};
  CAF_CHECK(set_in(model.wanted()).backends
            == std::set<oci::backend>{
                {"10.0.0.1", 8080, 1}, {"10.0.0.2", 8080, 2}, {"10.0.0.3", 8080, 1}});
}

CAF_TEST(at the limit of backends the shares still hold) {
  auto model = splitting({90, 10}, {3, 40});
  model.limits.backends = 8;
  model.settle();
  CHECK_EQUAL(set_in(model.observed).backends.size(), 8U);
  CAF_CHECK(worst_error(model, {90, 10}) <= 1);
  CHECK_CONTAINS(model.outcomes().at(0).detail, "limit of 8 backends");
}

CAF_TEST(a route is not serving while its new weights are on their way) {
  auto model = splitting({90, 10}, {1, 1});
  model.settle();
  model.gateways = {split({50, 50})};
  CAF_CHECK(model.outcomes().at(0).state == route_outcome::progress::catching_up);
  model.settle();
  CAF_CHECK(model.outcomes().at(0).state == route_outcome::progress::serving);
}

} // namespace weights_suite
