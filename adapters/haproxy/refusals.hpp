#pragma once

#include "adapters/haproxy/configuration.hpp"

namespace troupe::haproxy {

/// Fails with `rejected` if HAProxy would not start with the configuration.
using configuration_check = std::function<result<done>(const configuration&)>;

/// Finds the parts for whose sake HAProxy refuses the configuration, by halving. It fails if
/// HAProxy refuses it even without any.
result<reasons_by_part> find_refused(const configuration& config, const configuration_check& check);

} // namespace troupe::haproxy
