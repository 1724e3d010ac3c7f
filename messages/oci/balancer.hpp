#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace troupe {

/// OCI's two load balancing services.
enum class balancer : std::uint8_t { load_balancer, network };

/// An OCID names the type of its resource.
inline balancer balancer_of(std::string_view id) {
  return id.find("networkloadbalancer") == std::string_view::npos ? balancer::load_balancer
                                                                  : balancer::network;
}

/// A port of a Service or of a listener. TCP's and UDP's are different ports.
struct port_key {
  port_key(int its_number = 0, bool is_for_udp = false) : number(its_number), is_udp(is_for_udp) {}

  int number;
  bool is_udp;

  auto operator<=>(const port_key&) const = default;
};

} // namespace troupe
