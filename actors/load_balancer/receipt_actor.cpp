// Asks each pod of the fallback proxy what it has loaded of one load balancer's routes, and what
// its health checks say: often while something is awaited, and seldom at rest.

#include "actors/load_balancer/load_balancer_actor.hpp"
#include "messages/base/differences.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/boards/proxy_receipt.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr duration quickest_receipt_poll = 100ms;
constexpr duration slowest_receipt_poll = 5s;
constexpr duration idle_poll = 15s;

/// Lowers each of `least` to what the pod has, and drops those that it lacks.
void keep_what_it_has(copy_on_write<generations>& least, const generations& loaded) {
  for (const auto& name : differing_keys(*least, loaded)) {
    const auto* const wanted = find_or_null(*least, name);
    const auto* const held = find_or_null(loaded, name);
    if (held == nullptr)
      least.edit().erase(name);
    else if (wanted != nullptr && *held < *wanted)
      least.edit()[name] = *held;
  }
}

using checks_of_pods = std::vector<copy_on_write<checks_by_port>>;

checks_by_port merged_checks(const checks_of_pods& pods) {
  auto all = pods.empty() ? checks_by_port{} : *pods.front();
  for (const auto& of_pod : pods) {
    for (const auto& port : differing_keys(all, *of_pod)) {
      const auto& own = find_or_empty(*of_pod, port);
      auto& results = all[port];
      std::erase_if(results.passing.edit(),
                    [&](const auto& each) { return !own.passing->contains(each); });
      results.failing.insert(own.failing.begin(), own.failing.end());
    }
  }
  return all;
}

class receipt_actor final : public reconciler {
public:
  receipt_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto demand = co_await self_.find<proxy_demand>(self_.subject_key());
    const auto fleet = co_await self_.find<fleet_report>(options_->fallback.value());
    if (self_.term() == 0)
      co_return not_leader();
    if (!demand || demand->term != self_.term() || !fleet)
      co_return done{};
    if (std::exchange(last_asked_, {demand, fleet}) != std::pair{demand, fleet})
      waiting_since_ = self_.now();

    auto receipt = co_await ask_all(demand, fleet);
    const bool is_awaited = receipt.loaded != demand->wanted || !demand->unproven.empty();
    self_.publish_one(std::move(receipt));
    if (fleet->status_addresses.empty() || (!is_awaited && options_->drift_interval == 0s))
      co_return done{};
    co_return again_after(is_awaited ? std::clamp((self_.now() - waiting_since_) / 2,
                                                  quickest_receipt_poll, slowest_receipt_poll)
                                     : std::min(idle_poll, options_->drift_interval));
  }

private:
  task<proxy_receipt> ask_all(shared<proxy_demand> demand, shared<fleet_report> fleet) {
    self_.step(step_kind::wait, "ask the proxy's pods what they have loaded");
    std::vector<std::pair<std::string, reply<proxy_state>>> questions;
    for (const auto& pod : fleet->status_addresses)
      questions.emplace_back(pod.address, options_->proxy->ask(pod, demand));

    proxy_receipt receipt;
    receipt.term = self_.term();
    if (!questions.empty())
      receipt.loaded = demand->wanted;
    checks_of_pods checks;
    for (auto& [address, question] : questions) {
      const auto answer = co_await question;
      const auto state = answer ? *answer : proxy_state{};
      keep_what_it_has(receipt.loaded, *state.loaded);
      receipt.unmarked_ports.insert(state.unmarked_ports.begin(), state.unmarked_ports.end());
      receipt.refusals.insert(state.refusals.begin(), state.refusals.end());
      checks.push_back(state.checks);
      if (!answer)
        receipt.failure_message = fmt::format("the fallback proxy at {} does not answer: {}",
                                              address, answer.error().message);
    }
    // A route that some pod refuses is not loaded, so no rule of it moves there from OCI.
    for (const auto& [uid, why] : receipt.refusals)
      receipt.loaded.edit().erase(uid);
    if (checks != last_checks_)
      merged_checks_ = merged_checks(checks);
    last_checks_ = std::move(checks);
    receipt.checks = merged_checks_;
    co_return receipt;
  }

  context& self_;
  shared<gateway_options> options_;
  std::pair<shared<proxy_demand>, shared<fleet_report>> last_asked_;
  instant waiting_since_;
  checks_of_pods last_checks_;
  boxed<checks_by_port> merged_checks_{checks_by_port{}};
};

} // namespace

controller receipt_controller(const shared<gateway_options>& options) {
  return {"ProxyReceipt", &proxy_demand::type,
          subject_if<proxy_demand>([](const auto& demand) { return !demand.wanted->empty(); }),
          reconciler_of<receipt_actor>(options)};
}

} // namespace troupe
