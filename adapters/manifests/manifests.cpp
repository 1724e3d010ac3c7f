#include "adapters/manifests/manifests.hpp"

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/ingress_annotations.hpp"
#include "adapters/manifests/lists.hpp"
#include "adapters/manifests/secrets.hpp"
#include "adapters/manifests/unread_objects.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/text.hpp"
#include "adapters/yaml/parsers.hpp"

#include <fmt/core.h>

namespace troupe::manifests {
namespace {

using shape = node::shape;

bool looks_like_json(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto brace = text.find_first_not_of(blanks);
  if (brace == std::string_view::npos || text[brace] != '{')
    return false;
  return text.substr(std::min(text.find_first_not_of(blanks, brace + 1), text.size()), 1) == "\"";
}

/// Text that starts as JSON may go on as YAML.
std::vector<entry> parse(std::string_view text) {
  if (!looks_like_json(text))
    return yaml::parse_yaml(text);
  try {
    return yaml::parse_json(text);
  } catch (const yaml::bad_syntax& as_json) {
    try {
      return yaml::parse_yaml(text);
    } catch (const yaml::bad_syntax& as_yaml) {
      const bool has_separators = text.find("\n---") != std::string_view::npos;
      throw has_separators ? as_yaml : as_json;
    }
  }
}

/// Quotes nothing, since this may be any text at all.
void expect_object(const field& object) {
  if (object.is(shape::list))
    object.reject("expected an object, not a list; put the items in a `kind: List`");
  if (!object.is(shape::map))
    object.reject("expected an object with apiVersion and kind, not a single value");
  for (const auto* name : {"apiVersion", "kind"})
    if (!object[name].is(shape::string) || object[name].text().empty())
      object[name].reject(object[name] ? "must be a name" : "is required");
}

/// The metadata that the API server would store.
node with_defaults(const field& object, const known_kind& type, const object_key& key) {
  auto metadata = with_member(object["metadata"].value(), "namespace",
                              key.ns.empty() ? node{} : string_node(key.ns));
  if (type.name == "Namespace") {
    const auto labels = object["metadata"]["labels"];
    metadata = with_member(std::move(metadata), "labels",
                           with_member(labels ? labels.value() : node{.is = shape::map},
                                       "kubernetes.io/metadata.name", string_node(key.name)));
  }
  return with_member(object.value(), "metadata", std::move(metadata));
}

std::string title_from(std::string_view kind, const object_key& key) {
  return shortened(kind) + (key.name.empty() ? "" : " " + shortened(to_string(key)));
}

class collector {
public:
  collector(sources given, const kind_table& more_kinds) : given_(std::move(given)) {
    append(kinds_, more_kinds);
  }

  result<done> add_file(const input& file) {
    file_ = file.name;
    if (file.garbled_line != 0)
      note(file.garbled_line, "this is not UTF-8, so some characters were replaced with U+FFFD");
    try {
      auto documents = parse(file.text);
      std::erase_if(documents, [](const entry& each) { return each.value->is == shape::null; });
      if (documents.empty())
        found_.notes.push_back(printable(file_ + " holds no objects"));
      for (const auto& document : documents)
        add(document);
      return done{};
    } catch (const bad_input& wrong) {
      return failure{fault::rejected, fmt::format("{}: {}", origin(wrong.line), wrong.what())};
    }
  }

  result<reading> finish() {
    // Most likely the program before this one in a pipe has failed.
    if (!has_documents_)
      return failure{fault::rejected, "the input holds no objects"};
    std::erase_if(found_.objects, [](const manifest& each) { return each.json.empty(); });
    return std::move(found_);
  }

private:
  std::string origin(std::size_t line) const { return fmt::format("{}:{}", file_, line); }

  void note(std::size_t line, const std::string& text) {
    found_.notes.push_back(printable(origin(line) + ": " + text));
  }

  void add(const entry& document) {
    const field object{document};
    expect_object(object);
    has_documents_ = true;
    note_lost_object(object);
    if (is_list(object)) {
      for (const auto& item : items_of(object))
        add(item);
    } else if (const auto* const type = identify(object, kinds_)) {
      add_known(object, *type);
    } else {
      add_unread(object);
    }
  }

  std::string namespace_of(const field& object) const {
    return first_of({object["metadata"]["namespace"].text(), given_.default_namespace});
  }

  object_key key_of(const field& object, const known_kind& type) const {
    return {type.is_namespaced ? namespace_of(object) : "", object["metadata"]["name"].text()};
  }

  std::string title_of(const field& object, const known_kind& type) const {
    return title_from(type.name, key_of(object, type));
  }

  void add_unread(const field& object) {
    const auto kind = object["kind"].text();
    const object_key key{namespace_of(object), object["metadata"]["name"].text()};
    if (contains(given_.skipped_kinds, kind))
      return;
    if (const auto found = examine_unread(object, key.ns))
      add_omission(*found, object, title_from(kind, key));
  }

  void add_omission(omission found, const field& object, const std::string& title) {
    found.object = title;
    found.origin = printable(origin(object.line()));
    found_.omissions.push_back(std::move(found));
  }

  void add_known(const field& object, const known_kind& type) {
    if (type.name == "Secret")
      return add_secret(object, type);
    check(object, type);
    keep(object, type);
    if (type.group == gateway_api)
      for (const auto& each : examine_annotations(object))
        add_omission(each, object, title_of(object, type));
  }

  void add_secret(const field& object, const known_kind& type) {
    if (!is_encrypted(object)) {
      check(object, type);
      const entry excerpt{.line = object.line(), .value = share(tls_part_of(object))};
      if (!key_of(object, type).name.empty())
        keep(field{excerpt}, type);
    } else if (has_tls_keys(object)) {
      note(object.line(), title_of(object, type) + " is skipped, since it is encrypted");
    }
  }

  void check(const field& object, const known_kind& type) const {
    try {
      type.check(object);
    } catch (const bad_input& wrong) {
      throw bad_input{wrong.line, title_of(object, type) + ": " + wrong.what()};
    }
  }

  void keep(const field& object, const known_kind& type) {
    const auto key = key_of(object, type);
    const auto title = title_of(object, type);
    note_repeated_keys(object, title);
    const auto [known, is_new] = positions_.try_emplace({&type, key}, found_.objects.size());
    if (!is_new) {
      auto& earlier = found_.objects[std::exchange(known->second, found_.objects.size())];
      note(object.line(), fmt::format("{} replaces the one at {}", title, earlier.origin));
      earlier.json.clear();
      std::erase_if(found_.omissions, [&](const omission& each) {
        return each.object == title && each.origin == earlier.origin;
      });
    }
    found_.objects.push_back({std::string{type.group},
                              std::string{type.alias.empty() ? type.name : type.alias}, key,
                              origin(object.line()), to_json(with_defaults(object, type, key))});
  }

  /// Two objects with no `---` between them read as the second, whatever the kind of the first.
  void note_lost_object(const field& object) {
    for (const auto& each : object.value().entries)
      if ((each.name == "kind" || each.name == "items") && each.replaced_line != 0)
        note(each.line, fmt::format("{} replaces the one at line {}; is a --- missing?", each.name,
                                    each.replaced_line));
  }

  void note_repeated_keys(const field& parent, const std::string& title) {
    const auto& entries = parent.value().entries;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const auto& each = entries[index];
      if (each.replaced_line != 0 && parent[each].path() != "kind")
        note(each.line, fmt::format("{}: {} replaces the one at line {}", title,
                                    parent[each].path(), each.replaced_line));
      if (!each.value->entries.empty())
        note_repeated_keys(parent.is(shape::list) ? parent.item(index) : parent[each], title);
    }
  }

  sources given_;
  kind_table kinds_ = known_kinds();
  std::string file_;
  /// An object that a later one has replaced stays here, without its JSON, until the end.
  reading found_;
  std::map<std::pair<const known_kind*, object_key>, std::size_t> positions_;
  bool has_documents_ = false;
};

result<done> check_namespace(const std::string& name) try {
  const entry given{.value = share(string_node(name))};
  dns_label()(field{given});
  return done{};
} catch (const bad_input& wrong) {
  return failure{fault::rejected, std::string{"the default namespace "} + wrong.what()};
}

result<reading> collect(const sources& given, const kind_table& more_kinds) {
  if (const auto checked = check_namespace(given.default_namespace); !checked)
    return checked.error();
  const auto paths = list_files(given);
  if (!paths)
    return paths.error();
  collector objects{given, more_kinds};
  for (std::size_t place = 0; const auto& path : *paths) {
    if (given.on_file)
      given.on_file(path, ++place, paths->size());
    const auto file = load(path);
    if (!file)
      return file.error();
    if (const auto added = objects.add_file(*file); !added)
      return added.error();
  }
  return objects.finish();
}

} // namespace

result<reading> read(const sources& given, const kind_table& more_kinds) {
  auto found = collect(given, more_kinds);
  if (!found)
    return failure{fault::rejected, printable(found.error().message)};
  return found;
}

} // namespace troupe::manifests
