#pragma once

#include "messages/kinds/parent_ref.hpp"
#include "messages/route/rule.hpp"

namespace troupe {

/// Routes of different kinds may have the same name.
struct route_id {
  std::string_view kind;
  object_key key;

  /// It carries connections or datagrams, not requests.
  bool is_stream() const { return kind != "HTTPRoute" && kind != "GRPCRoute"; }

  auto operator<=>(const route_id&) const = default;
};

/// What every kind of route is decoded to.
struct route : object {
  virtual const kind& route_kind() const = 0;
  route_id id() const { return {route_kind().name, meta.key}; }

  std::vector<std::string> index_terms() const override {
    auto terms = parent_terms(parents, meta.key.ns);
    for (const auto& rule : rules)
      for (const auto& ref : rule.backends)
        terms.push_back(concerning_service(ref.target.key));
    return terms;
  }

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  std::vector<route_rule> rules;
  std::vector<parent_status> status;
  /// As its annotation has it.
  std::string health_check_port;
};

struct http_route : route {
  static constexpr kind type{"HTTPRoute", gateway_api_version, "httproutes"};

  const kind& route_kind() const override { return type; }
};

/// Its method matches are decoded to the paths that they stand for.
struct grpc_route : route {
  static constexpr kind type{"GRPCRoute", gateway_api_version, "grpcroutes"};

  const kind& route_kind() const override { return type; }
};

struct tcp_route : route {
  static constexpr kind type{"TCPRoute", gateway_api_version, "tcproutes"};

  const kind& route_kind() const override { return type; }
};

struct udp_route : route {
  static constexpr kind type{"UDPRoute", gateway_api_version, "udproutes"};

  const kind& route_kind() const override { return type; }
};

struct tls_route : route {
  static constexpr kind type{"TLSRoute", gateway_api_version, "tlsroutes"};

  const kind& route_kind() const override { return type; }
};

/// Calls `visit.template operator()<Route>()` for each kind of route.
template <class Visit>
void for_each_route_kind(Visit visit) {
  visit.template operator()<http_route>();
  visit.template operator()<grpc_route>();
  visit.template operator()<tcp_route>();
  visit.template operator()<udp_route>();
  visit.template operator()<tls_route>();
}

} // namespace troupe
