#pragma once

#include <cstddef>

namespace troupe::haproxy {

/// What HAProxy may take on, so that the container stays within its memory.
struct capacity {
  /// Further connections wait in the kernel's queue.
  std::size_t connections = 0;
  /// Requests get 503 before it is used up.
  std::size_t buffer_bytes = 0;
  /// The text of the records that one thread keeps decoded, in each generation of its cache.
  std::size_t record_cache_bytes = 0;
  /// With this many, no reload starts until one has ended.
  std::size_t old_workers = 0;

  bool operator==(const capacity&) const = default;
};

inline constexpr std::size_t buffer_size = 65'536;
/// The most that the kernel queues for one socket in one direction.
inline constexpr std::size_t socket_buffer_size = 65'536;

/// Old workers count against the newest, by the bytes that they hold.
capacity capacity_within(std::size_t memory_limit, std::size_t threads,
                         std::size_t held_by_old_workers = 0);

} // namespace troupe::haproxy
