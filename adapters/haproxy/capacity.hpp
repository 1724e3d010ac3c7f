#pragma once

#include "adapters/haproxy/engine_options.hpp"

namespace troupe::haproxy {

/// What HAProxy may take on, so that the container stays within its memory and its open files.
struct capacity {
  /// Further connections wait in the kernel's queue.
  std::size_t connections = 0;
  /// The descriptors that health checks may hold while every connection has its two.
  std::size_t check_descriptors = 0;
  /// Requests get 503 before it is used up.
  std::size_t buffer_bytes = 0;
  /// The text of the records that one thread keeps decoded, in each generation of its cache.
  std::size_t record_cache_bytes = 0;
  /// What one thread may hold of copies for mirrors, and how many it may be sending.
  std::size_t mirror_bytes = 0;
  std::size_t mirror_connections = 0;
  /// With this many, no reload starts until one has ended.
  std::size_t old_workers = 0;

  bool operator==(const capacity&) const = default;
};

inline constexpr std::size_t buffer_size = 65'536;
/// The most that the kernel queues for one socket in one direction.
inline constexpr std::size_t socket_buffer_size = 65'536;

/// Old workers count against the newest, by the bytes that they hold.
capacity capacity_within(const engine_options& limits, std::size_t held_by_old_workers = 0);

} // namespace troupe::haproxy
