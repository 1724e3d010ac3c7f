#pragma once

// The words in which schemas are written.

#include "adapters/yaml/field.hpp"

#include <functional>
#include <limits>

namespace troupe::manifests {

using yaml::bad_input;
using yaml::entry;
using yaml::field;
using yaml::node;
using yaml::quote;
using yaml::shortened;
using yaml::string_node;

/// Refuses a value that is wrong. A rule that spans fields is a plain function of this type.
using schema = std::function<void(const field&)>;

/// Checks both, in order, so that `second` can rely on what `first` has checked.
schema operator&(schema first, schema second);

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

schema boolean();
schema integer(std::int64_t least = std::numeric_limits<std::int32_t>::min(),
               std::int64_t most = std::numeric_limits<std::int32_t>::max());
schema wide_integer();

/// Lengths are in characters.
schema text(std::size_t shortest = 0, std::size_t longest = any_number);
/// Text that no message may quote.
schema private_text();
/// Follows `text`. `meaning` completes "must be".
schema matching(const std::string& expression, std::string meaning);
schema one_of(std::vector<std::string_view> choices);
/// Built-in kinds take empty text for an absent field.
schema unless_empty(schema otherwise);

schema list_of(schema item, std::size_t fewest = 0, std::size_t most = any_number);
/// Follows `list_of`. No two items may have the same `identity`; `what` says what that is made of.
schema unique(std::string what, std::function<std::string(const field&)> identity);
schema unique_by(const std::string& member);
schema distinct();

/// A map whose keys the user chooses.
schema map_of(schema value, std::size_t most = any_number);
/// Follows `map_of`. `meaning` completes "must be".
schema with_keys(std::function<bool(const std::string&)> is_valid, std::string meaning);

struct member {
  std::string_view name;
  schema check;
  bool is_required = false;
};

member required(std::string_view name, schema check);
/// A field that only the Gateway API's experimental CRDs have, and that is refused as such.
member experimental(std::string_view name);

/// A map with these members and no others.
schema record(std::vector<member> members);
/// A map whose other members go unchecked.
schema open_record(std::vector<member> members = {});

struct variant {
  std::string_view type;
  member body;
};

/// A map whose `type` says which one other member it has.
schema tagged_union(const std::vector<variant>& variants);

} // namespace troupe::manifests
