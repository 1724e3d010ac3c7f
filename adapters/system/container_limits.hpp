#pragma once

#include <filesystem>

namespace troupe {

/// The cores that this process may run on, or its cgroup's CPU quota rounded up if that is less.
std::size_t usable_cores(const std::filesystem::path& cgroup_root = "/sys/fs/cgroup");

/// Its cgroup's limit in bytes, or with none half of the machine's memory.
std::size_t usable_memory(const std::filesystem::path& cgroup_root = "/sys/fs/cgroup");

/// The most descriptors that a process may allow itself.
std::size_t usable_descriptors();

} // namespace troupe
