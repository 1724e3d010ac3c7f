#include "adapters/manifests/secrets.hpp"

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/yaml/pattern.hpp"

#include <algorithm>
#include <array>

namespace troupe::manifests {
namespace {

using shape = node::shape;

constexpr std::array<std::string_view, 2> sections{"data", "stringData"};
constexpr std::array<std::string_view, 3> tls_keys{"tls.crt", "tls.key", "ca.crt"};

bool is_tls_key(const entry& member) {
  return contains(tls_keys, member.name);
}

template <class Test>
bool has_member(const field& secret, Test test) {
  return std::ranges::any_of(sections, [&](std::string_view section) {
    return std::ranges::any_of(secret[section].value().entries, test);
  });
}

/// The API server ignores line breaks, but no other white space.
bool is_base64(std::string text) {
  static const yaml::pattern form{"^[A-Za-z0-9+/]*={0,2}$"};
  std::erase_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
  return text.size() % 4 == 0 && form.matches(text);
}

/// What is wrong with the Secret's value, or empty.
std::string problem_with(const entry& member, bool is_encoded) {
  if (member.value->is == shape::null)
    return {};
  if (!is_data_key(member.name))
    return "must have a key of " + data_key_meaning;
  if (member.value->is != shape::string)
    return "must be a string";
  if (is_encoded && !is_base64(member.value->text))
    return "must be base64; plain text goes in stringData";
  return {};
}

schema values(bool are_encoded) {
  return [are_encoded](const field& section) {
    if (!section.is(shape::map))
      section.reject("must be a map");
    for (const auto& each : section.value().entries)
      if (const auto message = problem_with(each, are_encoded); !message.empty())
        throw bad_input{each.line,
                        (is_tls_key(each) ? section[each].path() : "an entry of " + section.path())
                            + " " + message};
  };
}

void check_fields(const field& secret) {
  constexpr std::array<std::string_view, 7> known{"apiVersion", "kind",       "metadata", "type",
                                                  "data",       "stringData", "immutable"};
  for (const auto& each : secret.value().entries)
    if (each.value->is != shape::null && !contains(known, each.name))
      throw bad_input{each.line, "this is not a known field; is it indented too little?"};
  if (const auto flag = secret["immutable"]; flag && !flag.is(shape::boolean))
    flag.reject("must be true or false");
}

void check_key_pair(const field& secret) {
  for (const auto* key : {"tls.crt", "tls.key"})
    if (!secret["data"][key] && !secret["stringData"][key])
      secret["data"][key].reject("is required for type kubernetes.io/tls");
}

template <class Test>
node members_of(const field& map, Test is_wanted) {
  node kept{.is = shape::map};
  std::ranges::copy_if(map.value().entries, std::back_inserter(kept.entries), is_wanted);
  return kept;
}

} // namespace

schema secret_schema() {
  // The rest of the metadata goes unchecked, since an annotation may hold a copy of the values.
  const auto names =
      open_record({required("name", dns_name()), {"namespace", unless_empty(dns_label())}});
  const auto tls =
      check_fields
      & open_record(
          {required("metadata", names), {"data", values(true)}, {"stringData", values(false)}})
      & check_key_pair;
  return [tls](const field& secret) {
    if (secret["type"].text() == "kubernetes.io/tls")
      tls(secret);
  };
}

bool is_encrypted(const field& secret) {
  return secret["sops"] || has_member(secret, [](const entry& each) {
           return each.value->text.starts_with("ENC[");
         });
}

bool has_tls_keys(const field& secret) {
  return has_member(secret, is_tls_key);
}

node tls_part_of(const field& secret) {
  const auto is_name = [](const entry& each) {
    return each.name == "name" || each.name == "namespace";
  };
  auto part = with_member({.is = shape::map}, "metadata", members_of(secret["metadata"], is_name));
  for (const auto section : sections)
    part = with_member(std::move(part), std::string{section},
                       members_of(secret[section], [](const entry& each) {
                         return is_tls_key(each) && each.value->is == shape::string;
                       }));
  return part;
}

} // namespace troupe::manifests
