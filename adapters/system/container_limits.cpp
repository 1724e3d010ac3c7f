#include "adapters/system/container_limits.hpp"

#include <algorithm>
#include <fstream>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace troupe {

std::size_t usable_cores(const std::filesystem::path& cgroup_root) {
  cpu_set_t allowed{};
  const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;

  // With no limit, cgroup v2 says "max" and v1 says -1.
  long quota = 0;
  long period = 0;
  if (std::ifstream v2{cgroup_root / "cpu.max"}) {
    v2 >> quota >> period;
  } else {
    std::ifstream{cgroup_root / "cpu/cpu.cfs_quota_us"} >> quota;
    std::ifstream{cgroup_root / "cpu/cpu.cfs_period_us"} >> period;
  }
  const bool is_limited = quota > 0 && period > 0;
  return static_cast<std::size_t>(is_limited ? std::min(cores, (quota + period - 1) / period)
                                             : cores);
}

std::size_t usable_memory(const std::filesystem::path& cgroup_root) {
  const long machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

  // With no limit, cgroup v2 says "max" and v1 says a huge number.
  long limit = 0;
  if (std::ifstream v2{cgroup_root / "memory.max"})
    v2 >> limit;
  else
    std::ifstream{cgroup_root / "memory/memory.limit_in_bytes"} >> limit;
  return static_cast<std::size_t>(limit > 0 && limit <= machine ? limit : machine / 2);
}

std::size_t usable_descriptors() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_max;
}

} // namespace troupe
