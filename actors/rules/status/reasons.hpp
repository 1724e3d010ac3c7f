#pragma once

// The words for each reason, as status, `plan`, `explain` and the console show them.

#include "messages/base/object.hpp"
#include "messages/route/reason.hpp"

#include <optional>
#include <string>

namespace troupe::rules {

std::string describe(const reason& why);

/// The text is empty if there is no reason.
std::string describe(const std::optional<reason>& why);
std::string describe(const boxed<reason>& why);

} // namespace troupe::rules
