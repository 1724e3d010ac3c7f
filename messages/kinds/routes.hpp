#pragma once

#include "messages/kinds/parent_ref.hpp"
#include "messages/route/rule.hpp"

#include <array>

namespace troupe {

/// What the code that is common to all kinds of route needs to know of one.
struct route_traits {
  enum class payload : std::uint8_t { http, grpc, tcp_stream, udp_datagrams };

  payload carries;
  /// The protocols of the listeners that take it.
  std::array<std::string_view, 2> protocols;

  /// A stream is connections or datagrams, which no one routes by what is in them.
  bool is_stream() const { return carries == payload::tcp_stream || is_udp(); }
  bool is_grpc() const { return carries == payload::grpc; }
  bool is_udp() const { return carries == payload::udp_datagrams; }
};

/// Throws for a kind that is not a route's.
const route_traits& traits_of(std::string_view kind);

/// Routes of different kinds may have the same name.
using route_id = object_id;

/// What every kind of route is decoded to.
struct route : object {
  virtual const kind& route_kind() const = 0;
  route_id id() const { return {route_kind().name, meta.key}; }
  const route_traits& traits() const { return traits_of(route_kind().name); }

  std::vector<std::string> index_keys() const override {
    auto lookups = parent_index_keys(parents, meta.key.ns);
    for (const auto& rule : rules) {
      for (const auto& ref : rule.backends)
        lookups.push_back(concerning_service(ref.target.key));
      for (const auto& mirror : mirrors_in(rule.filters))
        lookups.push_back(concerning_service(mirror.target.key));
    }
    return lookups;
  }

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  std::vector<route_rule> rules;
  std::vector<parent_status> status;
  /// As its annotation has it.
  symbol health_check_port;
  /// A tool that applies manifests has written it, so other objects may be a moment behind it.
  bool is_from_manifest = false;
};

struct http_route : route {
  static constexpr kind type{"HTTPRoute", gateway_api_version, "httproutes"};
  static constexpr route_traits kind_traits{route_traits::payload::http, {"HTTP", "HTTPS"}};

  const kind& route_kind() const override { return type; }
};

/// A method match is decoded to the paths that it stands for.
struct grpc_route : route {
  static constexpr kind type{"GRPCRoute", gateway_api_version, "grpcroutes"};
  static constexpr route_traits kind_traits{route_traits::payload::grpc, {"HTTP", "HTTPS"}};

  const kind& route_kind() const override { return type; }
};

struct tcp_route : route {
  static constexpr kind type{"TCPRoute", gateway_api_version, "tcproutes"};
  static constexpr route_traits kind_traits{route_traits::payload::tcp_stream, {"TCP"}};

  const kind& route_kind() const override { return type; }
};

struct udp_route : route {
  static constexpr kind type{"UDPRoute", gateway_api_version, "udproutes"};
  static constexpr route_traits kind_traits{route_traits::payload::udp_datagrams, {"UDP"}};

  const kind& route_kind() const override { return type; }
};

struct tls_route : route {
  static constexpr kind type{"TLSRoute", gateway_api_version, "tlsroutes"};
  static constexpr route_traits kind_traits{route_traits::payload::tcp_stream, {"TLS"}};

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
