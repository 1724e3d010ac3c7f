#define CAF_SUITE aliased_cloud
#include "test/support/testing.hpp"

#include "actors/load_balancer/aliased_cloud.hpp"
#include "test/actors/world/fake_cloud.hpp"

namespace aliased_cloud_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

struct inline_executor final : executor {
  void post(std::function<void()> work) override { work(); }
  void post_after(duration /*delay*/, std::function<void()> /*work*/) override {}
};

template <class T>
task<result<T>> answer_of(reply<T> pending) {
  co_return co_await pending;
}

/// A load balancer whose backend set `cart_80` was taken over under the name `legacy`.
struct taken_over {
  taken_over() {
    gateway_intent intent;
    intent.aliases.backend_sets = {{"legacy", "cart_80"}};
    intents = {std::make_shared<const gateway_intent>(intent)};
    cloud.use_aliases_of(intents);
  }

  template <class T>
  T await(reply<T> pending) {
    auto work = answer_of(std::move(pending));
    work.start(std::make_shared<inline_executor>(), [] {});
    while (time.next_due() != instant::max())
      time.advance_to(time.next_due());
    auto answer = work.take();
    CAF_REQUIRE(static_cast<bool>(answer));
    return *answer;
  }

  timeline time;
  network wire{time};
  fake_cloud oci{wire};
  std::string id =
      oci.add({.listeners = {{"web", {.name = "web", .port = 80, .default_backend_set = "legacy"}}},
               .backend_sets = {{"legacy", {"legacy", {{"10.0.0.1", 80}}}}}});
  std::shared_ptr<oci::cloud> real = oci.link_for("replica");
  aliased_cloud cloud{*real};
  std::vector<shared<gateway_intent>> intents;
};

} // namespace

CAF_TEST(a part that was taken over is read under the name that Troupe would give) {
  taken_over site;
  const auto config = site.await(site.cloud.get(site.id)).config;
  CAF_CHECK(config.backend_sets.contains("cart_80") && !config.backend_sets.contains("legacy"));
  CAF_CHECK_EQUAL(config.listeners.at("web").default_backend_set, "cart_80");
}

CAF_TEST(a write reaches the part under its stored name) {
  taken_over site;
  const auto leader = std::make_shared<leadership>([&] { return site.time.now(); });
  leader->lead_until(site.time.now() + 1h);
  const auto etag = site.await(site.cloud.get(site.id)).etag;
  const oci::backend_set wanted{"cart_80", {{"10.0.0.2", 80}}};
  site.await(site.cloud.apply(site.id, {oci::write::verb::update, wanted},
                              {{leader, leader->current_term()}, "token", etag}));
  const auto& sets = site.oci.at(site.id).config.backend_sets;
  CAF_CHECK_EQUAL(sets.size(), 1U);
  CAF_CHECK(sets.at("legacy").backends == wanted.backends);
}

CAF_TEST(health is asked for under the stored name and told under the other) {
  taken_over site;
  site.oci.health = [](const auto&, const auto&) { return "CRITICAL"; };
  using names = std::set<std::string>;
  CAF_CHECK_EQUAL(site.await(site.cloud.get_health(site.id, {"cart_80", "10.0.0.1", 80})),
                  "CRITICAL");
  CAF_CHECK(site.await(site.cloud.get_health_summary(site.id, "cart_80")).critical
            == names{"10.0.0.1:80"});
  CAF_CHECK(site.await(site.cloud.get_health_summary(site.id, "")).critical == names{"cart_80"});
}

CAF_TEST(only a change of aliases is reported) {
  taken_over site;
  CAF_CHECK(!site.cloud.use_aliases_of(site.intents));
  CAF_CHECK(site.cloud.use_aliases_of({}));
}

} // namespace aliased_cloud_suite
