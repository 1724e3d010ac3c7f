#pragma once

#include "actors/rules/core/digest.hpp"
#include "messages/proxy/listener_header.hpp"
#include "test/actors/mixed_shop.hpp"

namespace troupe::test {

/// A Gateway that has no load balancer yet, with port 80, and five certificates on port 443.
struct opening_shop : mixed_shop {
  explicit opening_shop(std::uint64_t seed = 1) : mixed_shop(seed) { add_hosts(4); }

  void add_routes(int count) {
    for (int index = 0; index < count; ++index)
      add_route(routes.emplace_back("route" + std::to_string(index)), "web", "cart");
  }

  bool has_address() const {
    return !kubernetes.find<gateway>(key("web"))->status.addresses.empty();
  }

  /// Empty if every route answers, and every host is served with its own certificate.
  std::string why_unanswered() const {
    const auto current = load_balancer_of("web");
    if (current.empty())
      return "there is no load balancer";
    for (const auto& route : routes)
      if (const auto why = proxy.failure_in(current, route); !why.empty())
        return fmt::format("{}: {}", route, why);
    for (const auto& host : hosts)
      if (oci.presenting(current, 443, host + ".io") != host)
        return host + " is not shown its certificate";
    if (oci.presenting(current, 443, "other.io") != "first")
      return "other hosts are not shown their certificate";
    return is_believed(mark_in(oci.at(current).config, 443)) ? "" : "port 443 is not believed";
  }

  /// Empty if the port has none.
  static std::string mark_in(const oci::configuration& config, int port = 80) {
    const auto& rules = find_or_empty(config.rule_sets, rules::names{}.for_port(port)).rules;
    const auto* const edit = find_by(rules.header_edits, listener_header, &header_edit::name);
    return edit != nullptr ? edit->value.value() : "";
  }

  /// By any pod of the proxy, for any load balancer.
  bool is_believed(const std::string& mark) const {
    const auto digest = rules::digest_of_mark(mark);
    for (const auto& [address, engine] : proxy.engines)
      for (const auto& [load_balancer_id, table] : engine->plan.tables)
        for (const auto& [port, served] : table->ports)
          if (served.marks.contains(digest))
            return true;
    return false;
  }

  std::vector<std::string> routes{"cart"};
  std::vector<std::string> hosts{"host0", "host1", "host2", "host3"};
};

} // namespace troupe::test
