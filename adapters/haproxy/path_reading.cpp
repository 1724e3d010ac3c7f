#include "adapters/haproxy/path_reading.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/proxy/path_limits.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

const std::string bad_request = "http-request return status 400 default-errorfiles";
const std::string odd_character = R"([%;#\x5c]|//)";
const std::string parent_segment = R"(/\.\.(?![^/]))";

std::string replacing(std::string_view pattern, std::string_view replacement) {
  return fmt::format(R"(,regsub("{}","{}",g))", pattern, replacement);
}

std::string holds_pattern(const std::string& fetch, const std::string& pattern) {
  return fmt::format("{{ {} -m reg -- {} }}", word(fetch), word(pattern));
}

/// `url_dec` fails on a `%` that starts no escape, and a NUL would end the text.
std::string simplifying() {
  return replacing("%(?![0-9a-fA-F]{2})|%(?=00)", "_") + ",url_dec" + replacing(R"(\x5c)", "/")
         + replacing("[;#][^/]*", "") + replacing("//+", "/");
}

std::string resolving() {
  auto converters = replacing(R"(/\.(?![^/]))", "");
  for (int pass = 0; pass < deepest_parent_segments; ++pass)
    converters += replacing(R"(/(?!\.\./)[^/]+)" + parent_segment, "");
  return converters;
}

} // namespace

std::string has_odd_spelling() {
  return holds_pattern("path", odd_character + R"(|/\.\.?(?![^/]))");
}

std::string path_reading_rules() {
  constexpr std::string_view rules =
      R"(  tcp-request content set-var(req.simple) {simple} if {is_odd}
  tcp-request content set-var(req.resolved) {resolved} if {is_odd}
  tcp-request content set-var(req.literal) path if {is_odd} !{has_parent}
  tcp-request content set-var(txn.bypasses) bool(1) if {has_parent} {has_odd_character}
  tcp-request content set-var(txn.bypasses) bool(1) if {keeps_parent}
  tcp-request content set-var(txn.bypasses) bool(1) if {is_odd} {has_slash_in_parameter}
)";
  using fmt::arg;
  return fmt::format(
      rules, arg("is_odd", "{ var(req.is_odd) -m found }"),
      arg("simple", word("path" + simplifying())),
      arg("resolved", word("var(req.simple)" + resolving())),
      arg("has_parent", holds_pattern("var(req.simple)", parent_segment)),
      arg("has_odd_character", holds_pattern("path", odd_character)),
      arg("has_slash_in_parameter", holds_pattern("path", R"([;#][^/;#]*(?i:%2f|%5c|\x5c))")),
      arg("keeps_parent", holds_pattern("var(req.resolved)", parent_segment)));
}

std::string ends_with_dot_segment() {
  return holds_pattern("var(req.simple)", R"(/\.\.?\z)");
}

steps refuse_bypass(match_type path_type) {
  steps all{{bad_request, "{ var(txn.bypasses) -m found }"}};
  if (is_pattern(path_type))
    all.push_back({bad_request, holds_pattern("path", "[;#]|%3[bB]|%23")});
  return all;
}

steps refuse_leaving_prefix(std::size_t prefix_size) {
  const auto rest = fmt::format("path,bytes({}){}", prefix_size, resolving());
  return {{bad_request, holds_pattern("path", odd_character) + " "
                            + holds_pattern("path" + simplifying(), parent_segment)},
          {bad_request, "{ path -m sub /.. } " + holds_pattern(rest, parent_segment)}};
}

} // namespace troupe::haproxy
