#pragma once

// Data for the router in lua/, as Lua's table literals. lua/records.lua reads them.

#include "adapters/haproxy/leased_map.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "messages/base/collections.hpp"
#include "messages/base/object.hpp"

namespace troupe::haproxy {

/// A table with named fields. A field that is left out reads as nil.
class lua_table {
public:
  /// The value is Lua's text already. An empty one is left out.
  lua_table& add(std::string_view name, const std::string& value);
  lua_table& add_text(std::string_view name, std::string_view text);
  lua_table& add_text_unless_empty(std::string_view name, std::string_view text);
  lua_table& add_number(std::string_view name, std::integral auto number) {
    return add(name, std::to_string(number));
  }
  /// A false one is left out.
  lua_table& add_flag(std::string_view name, bool is_set);
  /// For a key that is not a name.
  lua_table& add_keyed(std::string_view key, const std::string& value);

  std::string str() const { return "{" + fields_ + "}"; }

private:
  std::string fields_;
};

/// `to_lua` gives each item's text.
std::string lua_list(const auto& items, auto to_lua) {
  return "{" + join(map_to_vector(items, to_lua), ",") + "}";
}

/// The items are numbers, or Lua's text already.
std::string lua_list(const auto& items) {
  return "{" + join(items, ",") + "}";
}

/// A name for the text that no tenant can make another text have.
std::string id_of(std::string_view text);

struct stored_record {
  /// As a Lua string.
  std::string id;
  lease_list leases;

  /// Adds the leases to an owner's, and returns the id.
  const std::string& kept_by(lease_list& owner) const {
    append(owner, leases);
    return id;
  }
};

/// Adds the record to what `records.map` is to hold. A record is named by its content, so an edit
/// adds new ones and changes none that a request may be reading.
stored_record store_record(leased_map<std::string>& chunks, const lua_table& record);

/// An id without the quotes that make it a Lua string.
std::string unquoted(const std::string& id);

} // namespace troupe::haproxy
