#pragma once

#include "adapters/yaml/tree.hpp"

namespace troupe::yaml {

/// A place in an object, and the value there if it has one. The tree must outlive it.
class field {
public:
  explicit field(const entry& document) : field(document.value.get(), {}, document.line) {}

  /// False if absent or null.
  explicit operator bool() const { return !is(node::shape::null); }
  bool is(node::shape wanted) const { return value_->is == wanted; }
  const node& value() const { return *value_; }

  /// The field's path, such as `spec.rules[0].name`, and empty for the object itself.
  const std::string& path() const { return path_; }
  /// An absent field has the line of its parent.
  std::size_t line() const { return line_; }

  field operator[](std::string_view name) const;
  field operator[](const entry& member) const;
  field item(std::size_t index) const;
  std::vector<field> items() const;
  /// How many items, or members that are not null.
  std::size_t size() const;

  std::string text(std::string_view otherwise = {}) const;
  std::int64_t integer(std::int64_t otherwise = 0) const;

  /// These four are for a tree whose scalars are as written. They throw `bad_input` for a value of
  /// another type, and read one that is absent as empty.
  std::string as_text() const;
  bool as_boolean() const;
  std::vector<field> as_list() const;
  std::map<std::string, field> as_map() const;

  /// Throws `bad_input`, with `message` after the path.
  [[noreturn]] void reject(const std::string& message) const;

private:
  field(const node* value, std::string path, std::size_t line)
      : value_(value), path_(std::move(path)), line_(line) {}
  std::string path_to(std::string_view name) const;

  const node* value_;
  std::string path_;
  std::size_t line_;
};

/// Cuts users' text down to a length that suits a message.
std::string shortened(std::string_view text);

/// Users' text, shortened and in quotes.
std::string quote(std::string_view text);

} // namespace troupe::yaml
