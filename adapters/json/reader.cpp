#include "adapters/json/reader.hpp"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/writer.h>

namespace troupe::json {
namespace {

// The default allocator takes 64 KB for even the smallest document.
using dom = rapidjson::GenericDocument<rapidjson::UTF8<>, rapidjson::CrtAllocator>;
using node = dom::ValueType;

const node& as_node(const void* pointer) {
  return *static_cast<const node*>(pointer);
}

std::string_view as_text(const node& value) {
  return {value.GetString(), value.GetStringLength()};
}

/// Builds a document, and stops the parser before it recurses too deep.
// NOLINTBEGIN(readability-identifier-naming): the names are RapidJSON's.
struct depth_guard {
  dom& built;
  int depth = 0;

  bool StartObject() { return ++depth <= deepest_nesting && built.StartObject(); }
  bool StartArray() { return ++depth <= deepest_nesting && built.StartArray(); }
  bool EndObject(rapidjson::SizeType size) { return depth-- > 0 && built.EndObject(size); }
  bool EndArray(rapidjson::SizeType size) { return depth-- > 0 && built.EndArray(size); }

  bool Null() const { return built.Null(); }
  bool Bool(bool value) const { return built.Bool(value); }
  bool Int(int value) const { return built.Int(value); }
  bool Uint(unsigned value) const { return built.Uint(value); }
  bool Int64(std::int64_t value) const { return built.Int64(value); }
  bool Uint64(std::uint64_t value) const { return built.Uint64(value); }
  bool Double(double value) const { return built.Double(value); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool copy) const {
    return built.RawNumber(text, size, copy);
  }
  bool String(const char* text, rapidjson::SizeType size, bool copy) const {
    return built.String(text, size, copy);
  }
  bool Key(const char* text, rapidjson::SizeType size, bool copy) const {
    return built.Key(text, size, copy);
  }
};
// NOLINTEND(readability-identifier-naming)

} // namespace

struct document::tree {
  dom root;
};

result<document> document::parse(std::string_view text) {
  // RapidJSON takes a NUL for the end of the text, and would ignore what follows.
  if (const auto at = text.find('\0'); at != std::string_view::npos)
    return failure{fault::unavailable, fmt::format("invalid JSON at byte {}: a NUL", at)};

  rapidjson::ParseResult parsed;
  auto read = [&](dom& built) {
    rapidjson::MemoryStream input{text.data(), text.size()};
    depth_guard guard{built};
    parsed = rapidjson::Reader{}.Parse<rapidjson::kParseValidateEncodingFlag>(input, guard);
    return !parsed.IsError();
  };
  document whole;
  whole.tree_ = std::make_shared<tree>();
  whole.tree_->root.Populate(read);

  if (parsed.Code() == rapidjson::kParseErrorTermination)
    return failure{fault::unavailable,
                   fmt::format("JSON nests deeper than the limit of {} levels", deepest_nesting)};
  if (parsed.IsError())
    return failure{fault::unavailable, fmt::format("invalid JSON at byte {}: {}", parsed.Offset(),
                                                   rapidjson::GetParseError_En(parsed.Code()))};
  return whole;
}

view document::root() const {
  return {static_cast<const node*>(&tree_->root), "the document"};
}

view::view(const void* node, std::string_view name)
    : node_(as_node(node).IsNull() ? nullptr : node), name_(name) {}

void view::expect(bool holds, const char* type) const {
  if (!holds)
    throw type_error{fmt::format("{} is not {}", name_, type)};
}

view view::operator[](std::string_view member) const {
  if (!*this)
    return {};
  const auto& value = as_node(node_);
  expect(value.IsObject(), "an object");
  const auto found = value.FindMember(node{rapidjson::StringRef(member.data(), member.size())});
  return found == value.MemberEnd() ? view{} : view{&found->value, as_text(found->name)};
}

std::string view::text(std::string_view otherwise) const {
  if (!*this)
    return std::string{otherwise};
  expect(as_node(node_).IsString(), "a string");
  return std::string{as_text(as_node(node_))};
}

std::int64_t view::wide_integer() const {
  if (!*this)
    return 0;
  expect(as_node(node_).IsInt64(), "an integer");
  return as_node(node_).GetInt64();
}

int view::integer(int otherwise) const {
  if (!*this)
    return otherwise;
  expect(as_node(node_).IsInt(), "a 32-bit integer");
  return as_node(node_).GetInt();
}

bool view::boolean(bool otherwise) const {
  if (!*this)
    return otherwise;
  expect(as_node(node_).IsBool(), "true or false");
  return as_node(node_).GetBool();
}

std::vector<view> view::items() const {
  std::vector<view> all;
  if (!*this)
    return all;
  expect(as_node(node_).IsArray(), "an array");
  all.reserve(as_node(node_).Size());
  for (const auto& item : as_node(node_).GetArray())
    all.push_back({&item, name_});
  return all;
}

std::vector<std::pair<std::string, view>> view::members() const {
  std::vector<std::pair<std::string, view>> all;
  if (!*this)
    return all;
  expect(as_node(node_).IsObject(), "an object");
  for (const auto& member : as_node(node_).GetObject())
    all.emplace_back(as_text(member.name), view{&member.value, as_text(member.name)});
  return all;
}

std::vector<std::string> view::texts() const {
  return each([](view item) { return item.text(); });
}

std::set<std::string> view::text_set() const {
  return map_to_set(items(), [](view item) { return item.text(); });
}

string_map view::text_map() const {
  string_map all;
  for (const auto& [name, value] : members())
    all[name] = value.text();
  return all;
}

std::string view::dump() const {
  if (!*this)
    return "null";
  rapidjson::StringBuffer output;
  rapidjson::Writer writer{output};
  as_node(node_).Accept(writer);
  return {output.GetString(), output.GetSize()};
}

} // namespace troupe::json
