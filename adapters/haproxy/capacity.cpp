#include "adapters/haproxy/capacity.hpp"

#include <algorithm>

namespace troupe::haproxy {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// HAProxy's master, and a worker with its spare sections and no connection.
constexpr std::size_t idle_haproxy = 48 * mebibyte;
constexpr std::size_t least_for_traffic = 16 * mebibyte;

/// An idle tunnel: TLS towards the load balancer, a stream, and two sockets.
constexpr std::size_t bytes_per_connection = 48 * 1024;

/// A record's tables take about eight times its text, and the cache has two generations.
constexpr std::size_t bytes_per_cached_byte = 16;

} // namespace

// A quarter is for Troupe's own process. Of what is then left for traffic, the part that these
// figures do not hand out is for the kernel's socket buffers, which fill when HAProxy's do.
capacity capacity_within(std::size_t memory_limit, std::size_t threads,
                         std::size_t held_by_old_workers) {
  const auto for_haproxy = std::max(memory_limit / 4 * 3, idle_haproxy + least_for_traffic);
  const auto whole = for_haproxy - idle_haproxy;
  const auto traffic = whole - std::min(held_by_old_workers, whole / 4 * 3);
  return {.connections = traffic * 35 / 100 / bytes_per_connection,
          .buffer_bytes = traffic * 40 / 100,
          .record_cache_bytes = whole / 10 / threads / bytes_per_cached_byte,
          .old_workers = std::clamp<std::size_t>(memory_limit / (128 * mebibyte), 2, 16)};
}

} // namespace troupe::haproxy
