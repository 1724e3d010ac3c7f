#pragma once

#include "config/settings.hpp"
#include "messages/base/collections.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <optional>

namespace troupe::config {

/// As Go writes them: `90s`, `1m30s`, `250ms`, `1.5h`, or a bare `0`.
std::optional<duration> parse_duration(const std::string& text);

/// Every spelling that YAML or Go's flags have for a boolean, in any case.
std::optional<bool> parse_boolean(const std::string& text);

parser true_or_false(bool settings::* field);
/// `auto` leaves the field unset.
parser true_false_or_auto(std::optional<bool> settings::* field);
/// `off` is stored as nothing. Any spelling of false counts, since YAML tools turn one into
/// another.
parser address_or_off(std::string settings::* field);
parser address(std::string settings::* field);
parser any_text(std::string settings::* field);
/// `expectation` completes "it must be ...".
parser text_matching(std::string settings::* field, const std::string& pattern,
                     std::string expectation);
parser names_matching(std::vector<std::string> settings::* field, const std::string& pattern,
                      std::string expectation);
parser duration_from(duration settings::* field, duration least);
parser integer_between(int settings::* field, int least, int most);

/// Letter case does not matter.
template <class T>
parser one_of(T settings::* field, std::vector<std::pair<std::string, T>> choices) {
  const auto names = map_to_vector(choices, &std::pair<std::string, T>::first);
  const auto store = [field, choices, names](const std::string& text, settings& into) {
    for (const auto& [name, value] : choices)
      if (boost::iequals(name, text)) {
        into.*field = value;
        return std::string{};
      }
    return "one of " + join(names, ", ");
  };
  return {store, names};
}

} // namespace troupe::config
