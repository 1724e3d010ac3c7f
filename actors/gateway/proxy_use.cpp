#include "actors/gateway/proxy_use.hpp"

#include "actors/gateway/controllers.hpp"
#include "actors/rules/core/age.hpp"
#include "messages/boards/grant_report.hpp"

#include <fmt/format.h>

namespace troupe {
namespace {

constexpr std::size_t most_gateways_named = 5;

/// A write to the class wakes the actors of all its routes. So this names the oldest and gives no
/// count, and stays the same while others come and go.
std::string name_gateways(std::vector<shared<gateway>> gateways) {
  rules::sort_by_age(gateways, [](const auto& each) -> const metadata& { return each->meta; });
  std::vector<std::string> keys;
  for (const auto& each : gateways)
    if (keys.size() < most_gateways_named)
      keys.push_back(to_string(each->meta.key));
  return fmt::format("Gateway{} {}{}", keys.size() == 1 ? "" : "s", fmt::join(keys, ", "),
                     gateways.size() > keys.size() ? " and others" : "");
}

/// After `fallback: false`, OCI goes on sending to the proxy until its last write is done.
task<bool> uses_proxy(context& self, std::vector<load_balancer_claim> claims) {
  for (const auto& claim : claims) {
    if (claim.traffic.wants_fallback())
      co_return true;
    const auto seen = co_await self.find<grant_report>({"", claim.id});
    if (seen && (!seen->trusted_bundle.empty() || !seen->ports_still_passed.empty()))
      co_return true;
  }
  co_return false;
}

} // namespace

task<std::vector<shared<gateway>>> find_proxy_users(context& self, selection<gateway> gateways,
                                                    shared<gateway_options> options) {
  std::vector<shared<gateway>> users;
  if (options->fallback)
    for (const auto& each : gateways)
      if (co_await uses_proxy(self, claims_for_proxy(*each, *options)))
        users.push_back(each);
  co_return users;
}

void set_proxy_use_condition(rules::condition_editor conditions,
                             std::vector<shared<gateway>> users) {
  if (users.empty())
    conditions.remove(proxy_use_condition);
  else
    conditions.set(proxy_use_condition, truth::yes,
                   {"InUse", "the fallback proxy serves " + name_gateways(std::move(users))});
}

} // namespace troupe
