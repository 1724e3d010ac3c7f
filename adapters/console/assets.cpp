#include "adapters/console/assets.hpp"

#include "adapters/console/responses.hpp"

#include <filesystem>

namespace troupe::console {

http::response serve_asset(const std::string& path) {
  static const string_map types{{".html", "text/html; charset=utf-8"},
                                {".css", "text/css; charset=utf-8"},
                                {".js", "text/javascript; charset=utf-8"},
                                {".svg", "image/svg+xml"}};
  const auto name = path.size() > 1 ? path.substr(1) : "index.html";
  const auto file = embedded_files().find(name);
  if (file == embedded_files().end())
    return error_response(404, "there is no route " + path);
  return {200,
          {{"content-type", types.at(std::filesystem::path{name}.extension())}},
          std::string{file->second}};
}

} // namespace troupe::console
