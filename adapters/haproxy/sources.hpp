#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace troupe::haproxy {

/// A block of IPv4 addresses that a load balancer sends from.
struct source_block {
  std::string cidr;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// What is not an IPv4 block is left out.
std::vector<source_block> blocks_of(const std::set<std::string>& sources);

} // namespace troupe::haproxy
