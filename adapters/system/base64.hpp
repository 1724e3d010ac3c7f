#pragma once

#include "messages/base/result.hpp"

namespace troupe {

std::string to_base64(std::string_view bytes);

/// White space is ignored.
result<std::string> from_base64(std::string_view text);

} // namespace troupe
