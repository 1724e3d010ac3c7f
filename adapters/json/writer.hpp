#pragma once

#include "messages/base/symbol.hpp"

#include <concepts>
#include <map>
#include <ranges>
#include <string>
#include <string_view>

namespace troupe::json {

class object;

/// A JSON value, already serialized. Text is escaped on the way in, so it can only ever be text.
class value {
public:
  value(std::nullptr_t = nullptr) : json_("null") {}
  value(std::string_view text);
  value(const std::string& text) : value(std::string_view{text}) {}
  value(const symbol& text) : value(text.str()) {}
  value(const char* text) : value(std::string_view{text}) {}
  value(bool truth) : json_(truth ? "true" : "false") {}
  value(std::integral auto number) : json_(std::to_string(number)) {}
  value(const object& members);

  template <text_like Name, class T, class Order>
  value(const std::map<Name, T, Order>& members);

  /// A number with three decimals.
  static value decimal(double number);

  /// `json` came from `view::dump`.
  static value verbatim(std::string json) {
    value kept;
    kept.json_ = std::move(json);
    return kept;
  }

  const std::string& str() const { return json_; }

private:
  std::string json_;
};

class object {
public:
  object& add(std::string_view name, const value& member) {
    members_.append(members_.empty() ? "" : ",")
        .append(value{name}.str())
        .append(":")
        .append(member.str());
    return *this;
  }

  object& add_if(bool is_wanted, std::string_view name, const value& member) {
    return is_wanted ? add(name, member) : *this;
  }

  template <class Text>
  object& add_unless_empty(std::string_view name, const Text& member) {
    return add_if(!member.empty(), name, member);
  }

  /// Adds the text, or null if it is empty.
  object& add_or_null(std::string_view name, std::string_view text) {
    return add(name, text.empty() ? nullptr : value{text});
  }

  std::string str() const { return "{" + members_ + "}"; }

private:
  std::string members_;
};

inline value::value(const object& members) : json_(members.str()) {}

template <text_like Name, class T, class Order>
value::value(const std::map<Name, T, Order>& members) {
  object built;
  for (const auto& [name, member] : members)
    built.add(name, member);
  json_ = built.str();
}

template <std::ranges::range Items, class Encode = std::identity>
value array(const Items& items, Encode encode = {}) {
  std::string joined;
  for (const auto& item : items)
    joined += (joined.empty() ? "" : ",") + value{encode(item)}.str();
  return value::verbatim("[" + joined + "]");
}

/// An object with an array for each key of the map.
template <class Map>
value lists(const Map& by_key) {
  object encoded;
  for (const auto& [key, items] : by_key)
    encoded.add(key, array(items));
  return encoded;
}

} // namespace troupe::json
