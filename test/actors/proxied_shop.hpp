#pragma once

#include "test/actors/adopted_shop.hpp"
#include "test/actors/world/fake_proxy.hpp"

namespace troupe::test {

/// The proxy has the pods `proxy.0` and `proxy.1`.
struct proxied_shop : adopted_shop {
  proxied_shop() {
    scale("proxy", 2);
    for (const auto& address : pods_of("proxy"))
      proxy.start_pod(address);
  }

  void require_method(const std::string& route_name, const std::string& method) {
    kubernetes.edit<http_route>(
        key(route_name), [&](http_route& changed) { changed.rules[0].matches[0].method = method; });
  }

  /// The route `post`, which tests the method, as OCI cannot.
  void add_proxied_route() {
    http_route fresh;
    fresh.meta.key = key("post");
    fresh.parents = {{.key = {"", "web"}}};
    fresh.rules = kubernetes.find<http_route>(key("cart"))->rules;
    fresh.rules[0].matches = {{.path = "/post", .method = "POST"}};
    kubernetes.create(fresh);
  }

  condition programmed(const std::string& name) const {
    return route_condition(name, "Programmed");
  }

  const oci::backend_set& default_set() const {
    return oci.at(id).config.backend_sets.at(rules::names{}.default_set());
  }

  secret stored() const { return *kubernetes.find<secret>(fake_proxy::key); }

  fake_proxy proxy{*this};
};

} // namespace troupe::test
