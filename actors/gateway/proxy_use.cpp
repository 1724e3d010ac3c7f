#include "actors/gateway/proxy_use.hpp"

#include "actors/gateway/controllers.hpp"

#include <fmt/format.h>

namespace troupe {
namespace {

/// An admission policy's message ends at 5 KiB, and a Gateway's key may take 317 bytes.
constexpr std::size_t most_gateways_named = 10;

std::string name_gateways(std::vector<std::string> keys) {
  const auto count = keys.size();
  keys.resize(std::min(count, most_gateways_named));
  return fmt::format("Gateway{} {}{}", count == 1 ? "" : "s", fmt::join(keys, ", "),
                     count > keys.size() ? fmt::format(" and {} more", count - keys.size()) : "");
}

} // namespace

void set_proxy_use_condition(rules::condition_editor conditions, const selection<gateway>& gateways,
                             const gateway_options& options) {
  const auto wants_proxy = [](const auto& claim) { return claim.traffic.wants_fallback(); };
  std::vector<std::string> users;
  for (const auto& each : gateways)
    if (options.fallback && std::ranges::any_of(claims_for_proxy(*each, options), wants_proxy))
      users.push_back(to_string(each->meta.key));
  if (users.empty())
    conditions.remove(proxy_use_condition);
  else
    conditions.set(proxy_use_condition, truth::yes,
                   {"InUse", "the fallback proxy serves " + name_gateways(std::move(users))});
}

} // namespace troupe
