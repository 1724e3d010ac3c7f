#include "adapters/manifests/schema.hpp"

#include "adapters/system/spelling.hpp"
#include "adapters/yaml/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::manifests {
namespace {

using shape = node::shape;

std::string describe(const node& value) {
  switch (value.is) {
  case shape::null:
    return "null";
  case shape::boolean:
    return "the boolean " + value.text;
  case shape::string:
    return "the string " + quote(value.text);
  case shape::list:
    return "a list";
  case shape::map:
    return "a map";
  default:
    return "the number " + shortened(value.text);
  }
}

void expect(const field& given, shape wanted, std::string_view name) {
  if (given.is(wanted))
    return;
  const bool lacks_quotes = wanted == shape::string && !given.value().literal.empty();
  given.reject(fmt::format("must be {}, not {}{}", name, describe(given.value()),
                           lacks_quotes ? "; put it in quotes" : ""));
}

void expect_count(const field& given, std::size_t count, std::size_t fewest, std::size_t most,
                  std::string_view things) {
  if (count == 0 && fewest > 0)
    given.reject("must not be empty");
  if (count < fewest)
    given.reject(fmt::format("must have at least {} {}, not {}", fewest, things, count));
  if (count > most)
    given.reject(fmt::format("must have at most {} {}, not {}", most, things, count));
}

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

void reject_unknown(const field& given, const std::vector<std::string_view>& known) {
  for (const auto& each : given.value().entries)
    if (each.value->is != shape::null && std::ranges::find(known, each.name) == known.end()) {
      const auto advice = suggestion(each.name, known);
      given[each].reject("is not a known field"
                         + (advice.empty() ? "; expected " + alternatives(known) : advice));
    }
}

} // namespace

schema operator&(schema first, schema second) {
  return [first = std::move(first), second = std::move(second)](const field& given) {
    first(given);
    second(given);
  };
}

schema boolean() {
  return [](const field& given) { expect(given, shape::boolean, "true or false"); };
}

schema integer(std::int64_t least, std::int64_t most) {
  return [=](const field& given) {
    expect(given, shape::integer, "an integer");
    if (given.integer() < least || given.integer() > most)
      given.reject(fmt::format("must be from {} to {}, not {}", least, most, given.integer()));
  };
}

schema wide_integer() {
  return integer(0, std::numeric_limits<std::int64_t>::max());
}

schema text(std::size_t shortest, std::size_t longest) {
  return [=](const field& given) {
    expect(given, shape::string, "a string");
    expect_count(given, count_characters(given.value().text), shortest, longest, "characters");
  };
}

schema private_text() {
  return [](const field& given) {
    if (!given.is(shape::string))
      given.reject(given.value().literal.empty() ? "must be a string; write it as a | block"
                                                 : "must be a string; put it in quotes");
  };
}

schema matching(const std::string& expression, std::string meaning) {
  return [form = std::make_shared<const yaml::pattern>(expression),
          meaning = std::move(meaning)](const field& given) {
    if (!form->matches(given.text()))
      given.reject(fmt::format("must be {}, not {}", meaning, quote(given.text())));
  };
}

schema one_of(std::vector<std::string_view> choices) {
  return text() & [choices = std::move(choices)](const field& given) {
    if (std::ranges::find(choices, given.text()) == choices.end())
      given.reject(fmt::format("must be {}, not {}{}", alternatives(choices), quote(given.text()),
                               suggestion(given.text(), choices)));
  };
}

schema unless_empty(schema otherwise) {
  return [otherwise = std::move(otherwise)](const field& given) {
    if (!given.is(shape::string) || !given.text().empty())
      otherwise(given);
  };
}

schema list_of(schema item, std::size_t fewest, std::size_t most) {
  return [=, item = std::move(item)](const field& given) {
    expect(given, shape::list, "a list");
    expect_count(given, given.size(), fewest, most, "items");
    for (const auto& each : given.items())
      item(each);
  };
}

schema unique(std::string what, std::function<std::string(const field&)> identity) {
  return [what = std::move(what), identity = std::move(identity)](const field& given) {
    string_map paths;
    for (const auto& item : given.items())
      if (const auto [first, is_new] = paths.emplace(identity(item), item.path()); !is_new)
        item.reject(fmt::format("has the same {} as {}", what, first->second));
  };
}

schema unique_by(const std::string& member) {
  return unique(member, [member](const field& item) { return item[member].text(); });
}

schema distinct() {
  return unique("value", [](const field& item) { return item.text(); });
}

schema map_of(schema value, std::size_t most) {
  return [=, value = std::move(value)](const field& given) {
    expect(given, shape::map, "a map");
    expect_count(given, given.size(), 0, most, "keys");
    for (const auto& each : given.value().entries)
      if (const auto found = given[each])
        value(found);
  };
}

schema with_keys(std::function<bool(const std::string&)> is_valid, std::string meaning) {
  return [is_valid = std::move(is_valid), meaning = std::move(meaning)](const field& given) {
    for (const auto& each : given.value().entries)
      if (each.value->is != shape::null && !is_valid(each.name))
        given[each].reject("is not a valid key, which must be " + meaning);
  };
}

member required(std::string_view name, schema check) {
  return {name, std::move(check), true};
}

member experimental(std::string_view name) {
  return {name, [](const field& given) {
            given.reject("is not in the Gateway API's standard channel, which Troupe implements");
          }};
}

schema open_record(std::vector<member> members) {
  return [members = share(std::move(members))](const field& given) {
    expect(given, shape::map, "a map");
    for (const auto& each : *members) {
      const auto found = given[each.name];
      if (found)
        each.check(found);
      else if (each.is_required)
        found.reject("is required");
    }
  };
}

schema record(std::vector<member> members) {
  std::vector<std::string_view> names(members.size());
  std::ranges::transform(members, names.begin(), &member::name);
  // Unknown fields come first, since a misspelt one is why a required one is missing.
  const schema only_known = [names](const field& given) {
    if (given.is(shape::map))
      reject_unknown(given, names);
  };
  return only_known & open_record(std::move(members));
}

schema tagged_union(const std::vector<variant>& variants) {
  std::vector<std::string_view> types;
  std::vector<member> members;
  for (const auto& each : variants) {
    types.push_back(each.type);
    members.push_back(each.body);
  }
  members.insert(members.begin(), required("type", one_of(types)));
  return record(members) & [variants](const field& given) {
    const auto type = given["type"].text();
    for (const auto& each : variants)
      if (const auto body = given[each.body.name]; static_cast<bool>(body) != (each.type == type))
        body.reject(fmt::format("{} for type {}", body ? "must not be set" : "is required", type));
  };
}

} // namespace troupe::manifests
