#include "adapters/haproxy/section_pair.hpp"

namespace troupe::haproxy {
namespace {

/// A server in the file has these by default. Without them, one that is added keeps no connection.
constexpr std::string_view idle_pool = "pool-max-conn -1 pool-purge-delay 5s";

} // namespace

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
  const auto twins =
      map_to_vector(names(), [&](const auto& section) { return section + "/" + name; });
  for (const auto& server : twins) {
    if (disabled_.contains(server))
      continue;
    const auto adding =
        fmt::format("add server {0} {1} {2}; enable health {0}", server, definition, idle_pool);
    if (auto added = api.order(adding, "New server registered."); !added)
      return added;
    // A server starts disabled, and is deleted again if its twin is refused.
    disabled_[server] = {};
  }
  for (const auto& server : twins)
    disabled_.erase(server);
  servers_[name] = definition;
  return api.order(fmt::format("enable server {}", join(twins, "; enable server ")));
}

result<int> section_pair::retire_all_but(const string_map& wanted, const runtime_api& api) {
  const auto leaving =
      filtered(servers_, [&](const auto& each) { return !wanted.contains(each.first); });
  for (const auto& name : leaving | std::views::keys) {
    for (const auto& section : names()) {
      const auto server = fmt::format("{}/{}", section, name);
      if (const auto disabled = api.order("disable server " + server); !disabled)
        return disabled.error();
      disabled_[server] = std::chrono::steady_clock::now() + removal_delay;
    }
    servers_.erase(name);
  }
  return static_cast<int>(leaving.size());
}

void section_pair::release() {
  release_time_ = std::chrono::steady_clock::now() + removal_delay;
}

// HAProxy would delete a server whose own connection has closed, and leave a stream that is still
// sending its response with a dangling pointer.
void section_pair::sweep(const runtime_api& api, stream_list& streams) {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(disabled_, [&](const auto& each) {
    const auto& [server, due] = each;
    return due <= now && !streams.has_any_in(server)
           && api.order("del server " + server, "Server deleted.");
  });
  // Listing the streams is costly, and one may last for days.
  for (auto& due : disabled_ | std::views::values)
    due = due <= now ? now + removal_delay : due;
  if (!release_time_ || now < *release_time_)
    return;
  // A stream that is still here could be retried on the next upstream's servers.
  if (retire_all_but({}, api) && disabled_.empty()
      && std::ranges::none_of(names(), [&](const auto& name) { return streams.has_any_in(name); }))
    *this = {number_, inherited_};
}

} // namespace troupe::haproxy
