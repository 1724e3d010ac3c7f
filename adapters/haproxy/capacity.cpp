#include "adapters/haproxy/capacity.hpp"

#include <algorithm>

namespace troupe::haproxy {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// HAProxy's master, and a worker with its spare sections and no connection.
constexpr std::size_t idle_haproxy = 48 * mebibyte;
constexpr std::size_t least_for_traffic = 16 * mebibyte;

/// Its TLS and its stream, and the two sockets' queues that fill if it stalls.
constexpr std::size_t bytes_per_connection = 32'768 + (2 * socket_buffer_size);

/// A record's tables take about eight times its text, and the cache has two generations.
constexpr std::size_t bytes_per_cached_byte = 16;

/// However many threads there are, each has room for the largest copy.
constexpr std::size_t least_mirror_bytes = mebibyte / 2;

/// Enough for a thousand endpoints to stop answering at once.
constexpr std::size_t most_check_descriptors = 2'048;

} // namespace

// A quarter of the memory is for Troupe's own process and the router's records and copies. The rest
// holds even if every connection stalls. A sixth of the descriptors is for listeners and the like.
capacity capacity_within(const engine_options& limits, std::size_t held_by_old_workers) {
  const auto for_haproxy = std::max(limits.memory_limit / 4 * 3, idle_haproxy + least_for_traffic);
  const auto whole = for_haproxy - idle_haproxy;
  const auto traffic = whole - std::min(held_by_old_workers, whole / 4 * 3);
  const auto connections =
      std::min(traffic * 70 / 100 / bytes_per_connection, limits.descriptor_limit / 3);
  return {.connections = connections,
          .check_descriptors = std::min(most_check_descriptors, limits.descriptor_limit / 6),
          .buffer_bytes = traffic * 30 / 100,
          .record_cache_bytes = whole / 10 / limits.threads / bytes_per_cached_byte,
          .mirror_bytes = std::max(whole / 64 / limits.threads, least_mirror_bytes),
          .mirror_connections = std::clamp<std::size_t>(connections / 16 / limits.threads, 4, 64),
          .old_workers = std::clamp<std::size_t>(limits.memory_limit / (128 * mebibyte), 2, 16)};
}

} // namespace troupe::haproxy
