#include "adapters/manifests/lists.hpp"

#include "adapters/manifests/kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::manifests {
namespace {

/// `HTTPRoute` for `HTTPRouteList`, empty for `List`, and nothing for any other name.
std::optional<std::string> kind_of_items(const field& object) {
  constexpr std::string_view suffix = "List";
  const auto kind = object["kind"].text();
  if (!kind.ends_with(suffix))
    return std::nullopt;
  return kind.substr(0, kind.size() - suffix.size());
}

/// Another project's AllowList, say, may have items that are not objects.
bool has_objects_as_items(const field& object) {
  return std::ranges::any_of(object["items"].items(), [](const field& item) {
    return item["apiVersion"] || item["metadata"];
  });
}

entry with_type_from(const field& list, entry item) {
  const auto kind = kind_of_items(list).value_or("");
  const field given{item};
  if (!kind.empty() && given.is(node::shape::map) && !given["kind"] && !given["apiVersion"]) {
    auto typed = with_member(given.value(), "apiVersion", list["apiVersion"].value());
    item.value = share(with_member(std::move(typed), "kind", string_node(kind)));
  }
  return item;
}

} // namespace

bool is_list(const field& object) {
  if (const auto kind = kind_of_items(object))
    return kind->empty() || contains(known_kinds(), *kind, &known_kind::name)
           || has_objects_as_items(object);
  if (has_objects_as_items(object))
    object["kind"].reject(
        fmt::format("must be List, or such as HTTPRouteList, for an object with items, not {}",
                    quote(object["kind"].text())));
  return false;
}

std::vector<entry> items_of(const field& list) {
  const auto items = list["items"];
  // A null is an empty list, as Go writes one. With no such key, it is most likely misspelt.
  if (!contains(list.value().entries, "items", &entry::name))
    items.reject("is required for kind " + shortened(list["kind"].text()));
  if (items && !items.is(node::shape::list))
    items.reject("must be a list");
  return map_to_vector(items.value().entries,
                       [&](const entry& item) { return with_type_from(list, item); });
}

} // namespace troupe::manifests
