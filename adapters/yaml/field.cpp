#include "adapters/yaml/field.hpp"

#include "adapters/system/text.hpp"
#include "adapters/yaml/parsers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::yaml {

using shape = node::shape;

std::string field::path_to(std::string_view name) const {
  if (name.empty() || name.find_first_of("./ ") != std::string_view::npos)
    return fmt::format("{}[{}]", path_, quote(name));
  return (path_.empty() ? "" : path_ + ".") + shortened(name);
}

field field::operator[](std::string_view name) const {
  static const node absent;
  const auto found = std::ranges::find(value_->entries, name, &entry::name);
  return found == value_->entries.end() ? field{&absent, path_to(name), line_} : (*this)[*found];
}

field field::operator[](const entry& member) const {
  return {member.value.get(), path_to(member.name), member.line};
}

field field::item(std::size_t index) const {
  const auto& found = value_->entries[index];
  return {found.value.get(), fmt::format("{}[{}]", path_, index), found.line};
}

std::vector<field> field::items() const {
  std::vector<field> found;
  while (is(shape::list) && found.size() < value_->entries.size())
    found.push_back(item(found.size()));
  return found;
}

std::size_t field::size() const {
  return static_cast<std::size_t>(std::ranges::count_if(value_->entries, [&](const entry& each) {
    return is(shape::list) || each.value->is != shape::null;
  }));
}

std::string field::text(std::string_view otherwise) const {
  if (!*this)
    return std::string{otherwise};
  return is(shape::string) ? value_->text : value_->literal;
}

std::int64_t field::integer(std::int64_t otherwise) const {
  return is(shape::integer) ? std::stoll(value_->literal) : otherwise;
}

std::string field::as_text() const {
  if (is(shape::list) || is(shape::map))
    reject("must be one value");
  return text();
}

bool field::as_boolean() const {
  const auto resolved = resolve_scalar(as_text(), line_);
  if (*this && resolved.is != shape::boolean)
    reject("must be true or false");
  return resolved.literal == "true";
}

std::vector<field> field::as_list() const {
  if (*this && !is(shape::list))
    reject("must be a list");
  return items();
}

std::map<std::string, field> field::as_map() const {
  if (*this && !is(shape::map))
    reject("must be a map");
  std::map<std::string, field> members;
  for (const auto& each : value_->entries)
    members.emplace(each.name, (*this)[each]);
  return members;
}

void field::reject(const std::string& message) const {
  throw bad_input{line_, path_.empty() ? message : path_ + " " + message};
}

std::string shortened(std::string_view text) {
  constexpr std::size_t longest = 80;
  // Escaped here already, since a NUL would end an exception's message.
  return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::string quote(std::string_view text) {
  return '"' + shortened(text) + '"';
}

} // namespace troupe::yaml
