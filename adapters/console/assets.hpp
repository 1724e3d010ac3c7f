#pragma once

#include "adapters/http/message.hpp"

namespace troupe::console {

/// The files of web/, by name. The build generates this function.
const std::map<std::string_view, std::string_view>& embedded_files();

http::response serve_asset(const std::string& path);

} // namespace troupe::console
