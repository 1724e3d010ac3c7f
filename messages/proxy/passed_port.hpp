#pragma once

// A port that OCI passes through, as TCP with the PROXY protocol, for the fallback proxy to end.
// OCI cannot mark such a connection, so each has a port of its own on the proxy's pods.

#include "messages/base/key_pair.hpp"
#include "messages/base/object.hpp"
#include <array>

namespace troupe {

/// The proxy's ports lie below those that Kubernetes and Linux hand out.
inline constexpr int first_target_port = 20'000;
inline constexpr int target_port_count = 10'000;

inline bool is_target_port(int port) {
  return port >= first_target_port && port < first_target_port + target_port_count;
}

struct passed_port {
  /// The port of the proxy's pods, or 0 if it has yet to be given one.
  int target_port = 0;
  /// The name of each hostname's certificate. The empty hostname has the default. Plain HTTP has
  /// none.
  string_map certificates;
  /// What HTTPS clients' certificates are checked against, in PEM, or empty if none is asked for.
  std::string client_authorities;
  /// A client gets in even with no valid certificate.
  bool admits_any_client = false;
  /// It was passed through for want of something in OCI. It then stays so when that need has gone,
  /// or a route's author could move it to and fro.
  bool is_needed = false;

  bool verifies_clients() const { return !client_authorities.empty() && !admits_any_client; }

  bool operator==(const passed_port&) const = default;
};

/// One load balancer's, by the listeners' port.
using passed_ports = std::map<int, passed_port>;

/// By the certificate's name, which has the digest of its chain.
using keyring = std::map<std::string, key_pair>;

/// All load balancers share the room for keys, and the ConfigMap that has the authorities.
inline constexpr std::size_t largest_joined_pem = std::size_t{16} * 1024;
inline constexpr std::size_t largest_client_authorities = std::size_t{64} * 1024;

/// A Secret holds 1 MiB, so the controller gives the proxy the keys in up to this many.
inline constexpr int keyring_secret_count = 16;

inline object_key keyring_key(const object_key& proxy_service, int index = 0) {
  return {proxy_service.ns,
          proxy_service.name + "-keys" + (index == 0 ? "" : "-" + std::to_string(index))};
}

/// The proxy marks the requests of such a port itself, and believes such a mark from nobody else.
inline const std::string passed_mark_prefix = "passed:";

enum class client_check : std::uint8_t { none, optional, required };

inline client_check client_check_of(const auto& port) {
  if (port.client_authorities.empty())
    return client_check::none;
  return port.admits_any_client ? client_check::optional : client_check::required;
}

/// It says how the client was checked, since a connection may outlast a change of that.
inline std::string passed_mark(int target_port, client_check made) {
  constexpr std::array suffixes{"", ":optional", ":required"};
  return passed_mark_prefix + std::to_string(target_port)
         + suffixes.at(static_cast<std::size_t>(made));
}

inline std::vector<std::string> passed_marks_that_meet(int target_port, client_check wanted) {
  using enum client_check;
  if (wanted == required)
    return {passed_mark(target_port, required)};
  return {passed_mark(target_port, none), passed_mark(target_port, optional),
          passed_mark(target_port, required)};
}

} // namespace troupe
