#include "adapters/yaml/parsers.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace troupe::yaml {
namespace {

using shape = node::shape;

/// RapidJSON's stream, counting the lines that it has passed.
// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-*): the names are
// RapidJSON's.
struct counting_stream : rapidjson::MemoryStream {
  using MemoryStream::MemoryStream;
  std::size_t line = 1;

  char Take() {
    line += Peek() == '\n' ? 1 : 0;
    return MemoryStream::Take();
  }
};

struct handler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, handler> {
  explicit handler(const counting_stream& source) : input(source) {}
  const counting_stream& input;
  tree_builder tree;

  bool add(node scalar) { return tree.add(std::move(scalar), input.line) != nullptr; }
  bool add(shape is, const std::string& literal) { return add({is, literal, literal}); }
  bool open(shape container) {
    tree.open(container, input.line);
    return true;
  }

  bool StartObject() { return open(shape::map); }
  bool StartArray() { return open(shape::list); }
  bool EndObject(rapidjson::SizeType /*size*/) { return tree.close() != nullptr; }
  bool EndArray(rapidjson::SizeType /*size*/) { return tree.close() != nullptr; }

  bool Null() { return add({}); }
  bool Bool(bool value) { return add(shape::boolean, value ? "true" : "false"); }
  bool Int(int value) { return Int64(value); }
  bool Uint(unsigned value) { return Int64(value); }
  bool Int64(std::int64_t value) { return add(shape::integer, std::to_string(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }
  bool Double(double value) { return add(number_node(fmt::format("{}", value), value)); }
  /// Keys arrive here too.
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(string_node({text, size}));
  }
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-*)

} // namespace

std::vector<entry> parse_json(std::string_view text) {
  counting_stream input{text.data(), text.size()};
  handler events{input};
  rapidjson::Reader reader;
  while (input.Tell() < text.size()) {
    if (const auto parsed = reader.Parse<rapidjson::kParseStopWhenDoneFlag>(input, events); !parsed)
      throw bad_syntax{input.line,
                       fmt::format("invalid JSON: {}", rapidjson::GetParseError_En(parsed.Code()))};
    rapidjson::SkipWhitespace(input);
  }
  return events.tree.take_documents();
}

} // namespace troupe::yaml
