#pragma once

#include "config/settings.hpp"

#include <optional>

namespace troupe::config {

/// As Go writes them: `90s`, `1m30s`, `250ms`, `1.5h`, or a bare `0`.
std::optional<duration> parse_duration(const std::string& text);

parser any_text(std::string settings::* field);
/// `expectation` completes "it must be ...".
parser text_matching(std::string settings::* field, const std::string& pattern,
                     std::string expectation);
parser names_matching(std::vector<std::string> settings::* field, const std::string& pattern,
                      std::string expectation);
parser duration_from(duration settings::* field, duration least);
parser integer_between(int settings::* field, int least, int most);

template <class T>
parser one_of(T settings::* field, std::vector<std::pair<std::string, T>> choices) {
  return [field, choices](const std::string& text, settings& into) -> std::string {
    std::string names;
    for (const auto& [name, value] : choices) {
      if (name == text) {
        into.*field = value;
        return {};
      }
      names += (names.empty() ? "" : ", ") + name;
    }
    return "one of " + names;
  };
}

} // namespace troupe::config
