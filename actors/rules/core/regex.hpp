#pragma once

// The regular expressions that do not come down to a plain test. HAProxy matches them with PCRE2,
// so that is what judges them here.

#include <optional>
#include <string>

namespace troupe::rules {

/// What to search for, so that it has the meaning that `reduce` gives anchors. The work that it may
/// take is bounded, since any tenant's pattern meets everyone's requests.
std::string as_search(const std::string& pattern);

/// Why the pattern, as a user wrote it, is not one.
std::optional<std::string> check_pattern(const std::string& pattern);

bool matches_pattern(const std::string& pattern, const std::string& text);

/// Text that everything that matches starts with. It may be empty.
std::string certain_prefix_of(const std::string& pattern);

} // namespace troupe::rules
