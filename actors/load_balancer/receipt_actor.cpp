// Asks each pod of the fallback proxy what it has loaded of one load balancer's routes, and what
// its health checks say: often while something is awaited, and seldom at rest.

#include "actors/load_balancer/load_balancer_actor.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/boards/proxy_receipt.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr duration quickest_receipt_poll = 100ms;
constexpr duration slowest_receipt_poll = 5s;
constexpr duration idle_poll = 15s;

/// Lowers each of `least` to what the pod has, and drops those that it lacks.
void keep_what_it_has(generations& least, const generations& loaded) {
  std::erase_if(least, [&](const auto& each) { return !loaded.contains(each.first); });
  for (auto& [name, generation] : least)
    generation = std::min(generation, loaded.at(name));
}

void merge_checks(checks_by_port& all, const checks_by_port& of_one_pod) {
  for (auto& [port, results] : all)
    std::erase_if(results.passing, [&own = find_or_empty(of_one_pod, port)](const auto& each) {
      return !own.passing.contains(each);
    });
  for (const auto& [port, results] : of_one_pod)
    all[port].failing.insert(results.failing.begin(), results.failing.end());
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
    receipt.loaded = questions.empty() ? generations{} : demand->wanted;
    for (auto& [address, question] : questions) {
      const auto answer = co_await question;
      const auto state = answer ? *answer : proxy_state{};
      keep_what_it_has(receipt.loaded, state.loaded);
      receipt.unmarked_ports.insert(state.unmarked_ports.begin(), state.unmarked_ports.end());
      receipt.refusals.insert(state.refusals.begin(), state.refusals.end());
      if (&question == &questions.front().second)
        receipt.checks = state.checks;
      else
        merge_checks(receipt.checks, state.checks);
      if (!answer)
        receipt.failure_message = fmt::format("the fallback proxy at {} does not answer: {}",
                                              address, answer.error().message);
    }
    // A route that some pod refuses is not loaded, so no rule of it moves there from OCI.
    std::erase_if(receipt.loaded,
                  [&](const auto& each) { return receipt.refusals.contains(each.first); });
    co_return receipt;
  }

  context& self_;
  shared<gateway_options> options_;
  std::pair<shared<proxy_demand>, shared<fleet_report>> last_asked_;
  instant waiting_since_;
};

} // namespace

controller receipt_controller(const shared<gateway_options>& options) {
  return {"ProxyReceipt", &proxy_demand::type,
          subject_if<proxy_demand>([](const auto& demand) { return !demand.wanted.empty(); }),
          reconciler_of<receipt_actor>(options)};
}

} // namespace troupe
