#define CAF_SUITE json
#include "test/unit/support/checks.hpp"

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"

namespace json_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace std::string_literals;

namespace {

std::string nested(std::size_t depth) {
  return std::string(depth, '[') + std::string(depth, ']');
}

} // namespace

CAF_TEST(nesting past the limit is refused by name) {
  CAF_CHECK(json::document::parse(nested(128)));
  CHECK_CONTAINS(error_of(json::document::parse(nested(129))).message, "limit of 128");
  CHECK_CONTAINS(error_of(json::document::parse(nested(1'000'000))).message, "limit of 128");
}

CAF_TEST(what is not one JSON value in UTF8 is refused) {
  for (const auto& text : strings{"", "{", "{} {}", "[1,]", "NaN", "<html>", "\"\xff\"",
                                  "\"\xc0\xaf\"", "\"\xe2\x82", R"("\ud800")", "{}\0{}"s})
    CHECK_CONTAINS(error_of(json::document::parse(text)).message, "invalid JSON");
}

CAF_TEST(what is absent or null reads as its default) {
  const auto parsed = value_of(json::document::parse(R"({"null":null,"zero":0,"empty":""})"));
  const auto root = parsed.root();
  CHECK_EQUAL(root["null"]["absent"]["deeper"].text("usual"), "usual");
  CHECK_EQUAL(root["empty"].text("usual"), "");
  CHECK_EQUAL(root["null"].integer(7), 7);
  CHECK_EQUAL(root["zero"].integer(7), 0);
  CHECK_EQUAL(root["absent"].texts(), strings{});
}

CAF_TEST(a value of the wrong type is named) {
  const struct {
    void (*read)(json::view);
    const char* want;
  } cases[] = {
      {[](json::view root) { root["big"].text(); }, "big is not a string"},
      {[](json::view root) { root["big"].integer(); }, "big is not a 32-bit integer"},
      {[](json::view root) { root["half"].wide_integer(); }, "half is not an integer"},
      {[](json::view root) { root["word"].boolean(); }, "word is not true or false"},
      {[](json::view root) { root["word"].items(); }, "word is not an array"},
      {[](json::view root) { root["list"]["x"]; }, "list is not an object"},
      {[](json::view root) { root["list"].texts(); }, "list is not a string"},
  };
  const auto* text = R"({"big":4294967296,"half":0.5,"word":"true","list":[1]})";
  for (const auto& [read, want] : cases)
    CHECK_CONTAINS(error_of(json::read(text, read)).message, want);
}

CAF_TEST(text is escaped in names and values and survives the round trip) {
  const auto text = "\"\\\n\0é"s;
  const auto written = json::object{}.add(text, text).str();
  CHECK_EQUAL(written, "{\"\\\"\\\\\\n\\u0000é\":\"\\\"\\\\\\n\\u0000é\"}");
  CHECK_EQUAL(value_of(json::document::parse(written)).root()[text].text(), text);
}

CAF_TEST(each type is written as itself) {
  const auto written = json::object{}
                           .add("a", json::array(strings{"", "x"}))
                           .add("b", string_map{{"k", "v"}})
                           .add("c", -1)
                           .add("d", false)
                           .add("e", nullptr)
                           .add_unless_empty("f", std::string{})
                           .str();
  CHECK_EQUAL(written, R"({"a":["","x"],"b":{"k":"v"},"c":-1,"d":false,"e":null})");
  CHECK_EQUAL(value_of(json::document::parse(written)).root().dump(), written);
}

} // namespace json_suite
