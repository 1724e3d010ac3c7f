#include "adapters/json/writer.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>
#include <rapidjson/writer.h>

namespace troupe::json {

value::value(std::string_view text) {
  // An error text may quote bytes that are not UTF-8, which would spoil the whole document.
  const auto valid = boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
  rapidjson::StringBuffer output;
  rapidjson::Writer{output}.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  json_.assign(output.GetString(), output.GetSize());
}

value value::decimal(double number) {
  return verbatim(fmt::format("{:.3f}", number));
}

} // namespace troupe::json
