#include "actors/rules/table/client_certificates.hpp"

namespace troupe::rules {
namespace {

bool reaches_over_tls(const proxy_rule& rule) {
  return std::ranges::any_of(
             rule.backends,
             [](const auto& each) { return each.destination && each.destination->tls; })
         || std::ranges::any_of(rule.mirrors,
                                [](const auto& each) { return each.destination.tls.has_value(); });
}

proxy_rule showing(proxy_rule rule, const std::string& certificate) {
  for (auto& each : rule.backends)
    if (each.destination && each.destination->tls)
      each.destination->tls->client_certificate = certificate;
  for (auto& each : rule.mirrors)
    if (each.destination.tls)
      each.destination.tls->client_certificate = certificate;
  return rule;
}

} // namespace

bool has_backend_tls(const lowered_rule& rule) {
  return (rule.backends && rule.backends->tls) || (rule.proxied && reaches_over_tls(*rule.proxied));
}

void add_client_certificates(proxy_table& table, int port,
                             const std::vector<served_listener>& listeners,
                             const proxy_grant& grant, const keyring& keys) {
  string_map by_listener;
  for (const auto& each : listeners) {
    const auto& name = find_or_empty(grant.client_certificates, each.gateway->intent->source.uid);
    if (!keys.contains(name))
      continue;
    by_listener[each.spec->hostname] = name;
    table.client_certificates[name] = joined_pem(keys.at(name));
    table.holds[name] = 1;
  }
  // A rule's entries go on sharing one copy of it.
  std::map<std::pair<shared<proxy_rule>, std::string>, boxed<proxy_rule>> copies;
  const auto add_to = [&](proxy_entry& entry) {
    const auto* const name = find_or_null(by_listener, entry.listener_hostname);
    if (name == nullptr || !entry.rule || !reaches_over_tls(*entry.rule))
      return;
    auto& copy = copies[{entry.rule, *name}];
    if (!copy)
      copy = showing(*entry.rule, *name);
    entry.rule = copy;
  };
  auto& served = table.ports.at(port);
  std::ranges::for_each(served.entries, add_to);
  for (auto& [hostname, each] : served.listeners)
    std::ranges::for_each(each.streams, add_to);
}

} // namespace troupe::rules
