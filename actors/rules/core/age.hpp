#pragma once

#include "messages/base/object.hpp"

namespace troupe::rules {

/// The Gateway API's last tie-break: the older object, and then `namespace/name` as text.
bool is_senior(const metadata& one, const metadata& other);

} // namespace troupe::rules
