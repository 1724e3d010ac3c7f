#pragma once

#include "messages/base/collections.hpp"

#include "messages/base/symbol.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// Values cross actors by pointer, and so never change once shared.
template <class T>
using shared = std::shared_ptr<const T>;

template <class T>
shared<T> share(T value) {
  return std::make_shared<const T>(std::move(value));
}

/// An optional value that is large and never changes: copies share it, yet compare by its contents.
template <class T>
class boxed : public shared<T> {
public:
  boxed() = default;
  boxed(T value) : shared<T>(share(std::move(value))) {}
  boxed(std::optional<T> value) : shared<T>(value ? share(std::move(*value)) : nullptr) {}
  explicit boxed(shared<T> value) : shared<T>(std::move(value)) {}

  std::optional<T> copy() const { return *this ? std::optional{**this} : std::nullopt; }

  bool operator==(const boxed& other) const {
    return this->get() == other.get() || (*this && other && **this == *other);
  }
};

using string_map = std::map<std::string, std::string>;

/// A type of object. Each object type has one, as `T::type`, and its address is its identity.
struct kind {
  std::string_view name;
  /// The group and version, such as `v1` or `gateway.networking.k8s.io/v1`. It is empty for
  /// reports, which never leave Troupe.
  std::string_view api_version;
  std::string_view plural;
  bool namespaced = true;
  /// Only metadata is cached, and the rest is fetched for the few objects that are referenced.
  bool loaded_on_demand = false;
  /// Part of Kubernetes itself, so a 404 can never mean that its CRD is missing.
  bool built_in = false;
  /// If set, Troupe sees only the objects that have these labels, and these fields.
  std::string_view label_selector;
  std::string_view field_selector;
};

struct object_key {
  /// The namespace, which is empty for a cluster-scoped object.
  symbol ns;
  symbol name;

  auto operator<=>(const object_key&) const = default;
  auto identity() const { return std::pair{ns.identity(), name.identity()}; }
};

inline std::string to_string(const object_key& key) {
  return key.ns.empty() ? key.name.str() : key.ns + "/" + key.name;
}

/// The reverse of `to_string`.
inline object_key parse_key(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string::npos)
    return {"", text};
  return {text.substr(0, slash), text.substr(slash + 1)};
}

/// Names an object of any kind.
struct object_id {
  std::string_view kind;
  object_key key;

  auto operator<=>(const object_id&) const = default;
};

struct metadata {
  object_key key;
  symbol uid;
  /// Opaque: equal or not, but never older or newer.
  std::string resource_version;
  std::int64_t generation = 0;
  symbol created_at;
  bool deleting = false;
  std::vector<std::string> finalizers;
  /// If Troupe made the object for a Gateway, the digest of what it wrote.
  symbol made_from;

  bool operator==(const metadata&) const = default;
};

/// Anything that can be cached and subscribed to.
struct object {
  metadata meta;
  /// Why decoding stopped short, if it did. The object's own actor then crashes, and no other.
  symbol unreadable;

  object() = default;
  object(const object&) = default;
  object(object&&) = default;
  object& operator=(const object&) = default;
  object& operator=(object&&) = default;
  virtual ~object() = default;

  /// The terms, besides its key, under which subscribers can select this object.
  virtual std::vector<std::string> index_keys() const { return {}; }

  /// If not, its watcher takes it not to exist. This is for what no selector can express.
  virtual bool is_of_interest() const { return true; }

  /// The `likeness` of a read that names none. A kind may hide this with its own.
  static bool are_alike(const object& /*one*/, const object& /*other*/) { return false; }

  bool operator==(const object&) const = default;
};

/// Says whether two versions of an object are alike in all that a reader looks at. If they are, the
/// newer does not wake the reader, which may go on seeing the older.
using likeness = bool (*)(const object&, const object&);

/// Either version is null if the reader's selection lacks it.
inline bool tells_apart(likeness are_alike, const shared<object>& one,
                        const shared<object>& other) {
  return !one || !other || !are_alike(*one, *other);
}

/// For a reader that looks only at the spec.
inline bool have_same_spec(const object& one, const object& other) {
  return one.meta.generation == other.meta.generation && one.unreadable == other.unreadable;
}

/// A `likeness` that compares all but the resource version, and what `forget` takes out.
template <class T, void (*forget)(T&) = nullptr>
bool are_equal_apart_from_version(const object& one, const object& other) {
  // The comparison that `T` inherits would look at nothing but the metadata.
  static_assert(std::same_as<decltype(&T::operator==), bool (T::*)(const T&) const>);
  std::array versions{static_cast<const T&>(one), static_cast<const T&>(other)};
  for (auto& each : versions) {
    each.meta.resource_version.clear();
    if constexpr (forget != nullptr)
      forget(each);
  }
  return versions.front() == versions.back();
}

/// Selects every object of a kind.
inline const std::string every_object = "*";

inline std::string index_key(std::string_view index, std::string_view value) {
  return std::string{index}.append("=").append(value);
}

enum class truth : std::uint8_t { no, yes, unknown };

inline const char* to_string(truth status) {
  if (status == truth::yes)
    return "True";
  return status == truth::no ? "False" : "Unknown";
}

struct condition {
  symbol type;
  truth status = truth::unknown;
  symbol reason;
  symbol message;
  std::int64_t observed_generation = 0;
  symbol last_transition_time;

  bool operator==(const condition&) const = default;
};

} // namespace troupe
