#include "actors/rules/core/path_reading.hpp"

#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/path_limits.hpp"

#include <charconv>
#include <ranges>

namespace troupe::rules {
namespace {

std::vector<std::string> segments_of(const std::string& path) {
  std::vector<std::string> segments;
  for (const auto& each : path | std::views::split('/'))
    if (!each.empty())
      segments.emplace_back(each.begin(), each.end());
  return segments;
}

std::string joined_segments(const std::vector<std::string>& segments) {
  return segments.empty() ? "" : "/" + join(segments, "/");
}

/// A `%` that starts no escape, or that of NUL, stands for a letter of no consequence.
std::string percent_decoded(std::string_view path) {
  std::string decoded;
  for (; !path.empty(); path.remove_prefix(1)) {
    const auto digits = path.substr(1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        path.front() == '%' && digits.size() == 2
        && std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end() && byte != 0;
    decoded += is_escape ? static_cast<char>(byte) : path.front() == '%' ? '_' : path.front();
    path.remove_prefix(is_escape ? 2 : 0);
  }
  return decoded;
}

bool has_odd_character(const std::string& path) {
  return path.find_first_of("%;#\\") != std::string::npos || path.find("//") != std::string::npos;
}

/// Backends that drop a parameter before they decode it see another path than those that decode
/// first.
bool has_slash_in_parameter(const std::string& path) {
  return std::ranges::any_of(segments_of(to_lower(path)), [](const std::string& segment) {
    const auto parameter = segment.substr(std::min(segment.find_first_of(";#"), segment.size()));
    return std::ranges::any_of(std::array{"%2f", "%5c", "\\"}, [&](const char* slash) {
      return parameter.find(slash) != std::string::npos;
    });
  });
}

/// Each pass drops every `..` that follows a name, and that name.
std::vector<std::string> without_dot_segments(std::vector<std::string> segments) {
  std::erase(segments, ".");
  for (int pass = 0; pass < deepest_parent_segments; ++pass) {
    const auto before = std::exchange(segments, {});
    for (std::size_t index = 0; index < before.size(); ++index)
      if (before[index] != ".." && index + 1 < before.size() && before[index + 1] == "..")
        ++index;
      else
        segments.push_back(before[index]);
  }
  return segments;
}

} // namespace

std::string simplified_path(const std::string& path) {
  std::string simple;
  bool is_in_parameter = false;
  for (const char letter : percent_decoded(path)) {
    const bool is_slash = letter == '/' || letter == '\\';
    is_in_parameter = !is_slash && (is_in_parameter || letter == ';' || letter == '#');
    if (!is_in_parameter && !(is_slash && simple.ends_with('/')))
      simple += is_slash ? '/' : letter;
  }
  return simple;
}

path_reading read_path(const std::string& path) {
  const auto simple = simplified_path(path);
  const auto segments = segments_of(simple);
  const auto resolved = without_dot_segments(segments);
  const bool has_parent = contains(segments, "..");
  return {.resolved = joined_segments(resolved) + (simple.ends_with('/') ? "/" : ""),
          .ends_with_dot_segment = simple.ends_with("/.") || simple.ends_with("/.."),
          .has_parent_segment = has_parent,
          .is_unsafe = has_slash_in_parameter(path)
                       || (has_parent && (has_odd_character(path) || contains(resolved, "..")))};
}

bool has_odd_spelling(const std::string& path) {
  const auto segments = segments_of(path);
  return has_odd_character(path) || contains(segments, ".") || contains(segments, "..");
}

bool has_parameter(const std::string& path) {
  return percent_decoded(path).find_first_of(";#") != std::string::npos;
}

bool leaves_prefix(const std::string& path, std::size_t prefix_size) {
  return (has_odd_character(path) && read_path(path).has_parent_segment)
         || contains(
             without_dot_segments(segments_of(path.substr(std::min(prefix_size, path.size())))),
             "..");
}

} // namespace troupe::rules
