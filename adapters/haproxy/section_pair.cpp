#include "adapters/haproxy/section_pair.hpp"

#include "adapters/system/system.hpp"

namespace troupe::haproxy {

void section_pair::start_with(backend settings, const proxy_plan& plan) {
  servers_ = servers_of(settings, plan);
  service_ = find_or_empty(plan.services, settings.target.service);
  settings_ = std::move(settings);
}

std::string section_pair::text() const {
  return sections_for(number_, inherited_, settings_ ? &*settings_ : nullptr, servers_);
}

void section_pair::take(backend settings) {
  settings_ = std::move(settings);
}

result<int> section_pair::follow(const proxy_plan& plan, const runtime_api& api) {
  auto service = find_or_empty(plan.services, settings().target.service);
  if (service_ == service)
    return 0;
  service_.reset();
  const auto wanted = servers_of(settings(), plan);
  int added = 0;
  std::optional<failure> refusal;
  // The new come before the old go, so that no request finds the section empty.
  for (const auto& [name, definition] : wanted) {
    if (servers_.contains(name))
      continue;
    if (const auto admitted = admit(name, definition, api); admitted)
      ++added;
    else if (admitted.failed_with(fault::rejected))
      refusal = admitted.error();
    else
      return admitted.error();
  }
  const auto retired = retire_all_but(wanted, api);
  if (!retired || refusal)
    return retired ? *refusal : retired.error();
  service_ = std::move(service);
  return added + *retired;
}

result<done> section_pair::admit(const std::string& name, const std::string& definition,
                                 const runtime_api& api) {
  std::string enabling;
  for (const auto& section : names()) {
    const auto server = fmt::format("{}/{}", section, name);
    if (!retired_.contains(server)) {
      if (auto added =
              api.order(fmt::format("add server {0} {1}; enable health {0}", server, definition),
                        "New server registered.");
          !added)
        return added;
      // A server starts disabled, and is to be deleted if its twin is refused.
      retired_[server] = {};
    }
    enabling += fmt::format("{}enable server {}", enabling.empty() ? "" : ";", server);
  }
  for (const auto& section : names())
    retired_.erase(fmt::format("{}/{}", section, name));
  servers_[name] = definition;
  return api.order(enabling);
}

result<int> section_pair::retire_all_but(const string_map& wanted, const runtime_api& api) {
  const auto leaving =
      filtered(servers_, [&](const auto& each) { return !wanted.contains(each.first); });
  for (const auto& name : leaving | std::views::keys) {
    for (const auto& section : names()) {
      const auto server = fmt::format("{}/{}", section, name);
      if (const auto disabled = api.order("disable server " + server); !disabled)
        return disabled.error();
      retired_[server] = std::chrono::steady_clock::now() + removal_delay;
    }
    servers_.erase(name);
  }
  return static_cast<int>(leaving.size());
}

void section_pair::release() {
  release_time_ = std::chrono::steady_clock::now() + removal_delay;
}

void section_pair::sweep(const runtime_api& api) {
  const auto now = std::chrono::steady_clock::now();
  // HAProxy refuses to delete a server that still has a connection.
  std::erase_if(retired_, [&](const auto& each) {
    return each.second <= now && api.order("del server " + each.first, "Server deleted.");
  });
  if (!release_time_ || now < *release_time_)
    return;
  // A stream that is still here could be retried on the next upstream's servers.
  if (retire_all_but({}, api) && retired_.empty() && !has_streams(api))
    *this = {number_, inherited_};
}

bool section_pair::has_streams(const runtime_api& api) const {
  return std::ranges::any_of(names(), [&](const std::string& section) {
    const auto stats = api.ask(fmt::format("show stat {} 2 -1 typed", section));
    return !stats || std::ranges::none_of(split(*stats, "\n"), [](const std::string& line) {
      return line.find(".scur.") != std::string::npos && line.ends_with(":0");
    });
  });
}

} // namespace troupe::haproxy
