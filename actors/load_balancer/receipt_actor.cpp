// Asks each pod of the fallback proxy what it has loaded of one load balancer's routes, until all
// have all. At rest it asks nothing.

#include "actors/load_balancer/load_balancer_actor.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr duration quickest_poll = 100ms;
constexpr duration slowest_poll = 5s;

/// Lowers each of `least` to what the pod has, and drops those that it lacks.
void keep_what_it_has(generations& least, const generations& loaded) {
  std::erase_if(least, [&](const auto& each) { return !loaded.contains(each.first); });
  for (auto& [name, generation] : least)
    generation = std::min(generation, loaded.at(name));
}

class receipt_actor final : public reconciler {
public:
  receipt_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    auto finding_demand = self_.find<proxy_demand>(self_.subject_key());
    const auto demand = co_await finding_demand;
    auto finding_fleet = self_.find<fleet_report>(options_->fallback.value());
    const auto fleet = co_await finding_fleet;
    if (self_.term() == 0)
      co_return not_leader();
    if (!demand || !fleet)
      co_return done{};
    if (std::exchange(last_asked_, {demand, fleet}) != std::pair{demand, fleet})
      waiting_since_ = self_.now();

    auto asking = ask_all(demand, fleet);
    auto receipt = co_await asking;
    const bool is_over = receipt.loaded == demand->wanted || fleet->status_addresses.empty();
    self_.publish(std::vector{std::move(receipt)});
    const duration waited = self_.now() - waiting_since_;
    co_return is_over ? outcome{}
                      : again_after(std::clamp(waited / 2, quickest_poll, slowest_poll));
  }

private:
  task<proxy_receipt> ask_all(shared<proxy_demand> demand, shared<fleet_report> fleet) {
    self_.step(step_kind::wait, "ask the proxy's pods what they have loaded");
    std::vector<std::pair<std::string, reply<generations>>> questions;
    for (const auto& pod : fleet->status_addresses)
      questions.emplace_back(pod.address,
                             options_->keeper->ask(pod, self_.subject_key().name, demand->wanted));

    proxy_receipt receipt;
    receipt.meta.key = self_.subject_key();
    receipt.term = self_.term();
    receipt.loaded = questions.empty() ? generations{} : demand->wanted;
    for (auto& [address, question] : questions) {
      const auto loaded = co_await question;
      keep_what_it_has(receipt.loaded, loaded ? *loaded : generations{});
      if (!loaded)
        receipt.trouble = fmt::format("the fallback proxy at {} does not answer: {}", address,
                                      loaded.error().message);
    }
    co_return receipt;
  }

  context& self_;
  shared<gateway_options> options_;
  std::pair<shared<proxy_demand>, shared<fleet_report>> last_asked_;
  instant waiting_since_;
};

std::vector<object_key> if_it_wants_any(const object& report) {
  const bool has_work = !static_cast<const proxy_demand&>(report).wanted.empty();
  return has_work ? std::vector{report.meta.key} : std::vector<object_key>{};
}

} // namespace

controller receipt_controller(const shared<gateway_options>& options) {
  return {"ProxyReceipt", &proxy_demand::type, if_it_wants_any,
          reconciler_of<receipt_actor>(options)};
}

} // namespace troupe
