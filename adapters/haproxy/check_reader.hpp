#pragma once

#include "messages/proxy.hpp"

#include <filesystem>

namespace troupe::haproxy {

/// The names of the backend sections that send to each port.
using sections_by_port = std::multimap<service_port, std::string>;

/// Asks the worker what its checks say of these Services' pods. Any thread may call it, and it
/// blocks. What the worker does not answer for is left out. A pod that a new worker has yet to
/// check keeps its `earlier` result.
checks_by_port read_checks(const std::filesystem::path& socket_path,
                           const sections_by_port& sections, const std::set<object_key>& services,
                           const checks_by_port& earlier);

} // namespace troupe::haproxy
