#include "adapters/json/writer.hpp"

#include <rapidjson/writer.h>

namespace troupe::json {

value::value(std::string_view text) {
  rapidjson::StringBuffer output;
  rapidjson::Writer{output}.String(text.empty() ? "" : text.data(),
                                   static_cast<rapidjson::SizeType>(text.size()));
  json_.assign(output.GetString(), output.GetSize());
}

} // namespace troupe::json
