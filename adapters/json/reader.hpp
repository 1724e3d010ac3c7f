#pragma once

#include "messages/base/object.hpp"
#include "messages/base/result.hpp"

#include <optional>
#include <set>
#include <stdexcept>

namespace troupe::json {

/// Deeper than any object of ours, and shallow enough for everything that recurses over one.
inline constexpr int deepest_nesting = 128;

/// A value is not of the type that was asked for.
class type_error : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// One value in a document, which must outlive it. A member that is absent or null reads as empty;
/// a value of the wrong type throws `type_error`.
class view {
public:
  view() = default;

  /// False if absent or null.
  explicit operator bool() const { return node_ != nullptr; }

  view operator[](std::string_view member) const;

  std::string text(std::string_view otherwise = {}) const;
  std::int64_t wide_integer() const;
  int integer(int otherwise = 0) const;
  bool boolean(bool otherwise = false) const;

  std::vector<view> items() const;
  std::vector<std::pair<std::string, view>> members() const;
  std::vector<std::string> texts() const;
  std::set<std::string> text_set() const;
  string_map text_map() const;

  /// Decodes each item of an array.
  template <class Decode>
  auto each(Decode decode) const {
    return map_to_vector(items(), decode);
  }

  /// Decodes the value if there is one.
  template <class Decode>
  auto maybe(Decode decode) const {
    return *this ? std::optional{decode(*this)} : std::nullopt;
  }

  std::optional<int> maybe_integer() const {
    return *this ? std::optional{integer()} : std::nullopt;
  }

  /// The value as JSON again.
  std::string dump() const;

private:
  friend class document;
  /// `node` is RapidJSON's, which stays out of this header to keep builds quick.
  view(const void* node, std::string_view name);
  void expect(bool holds, const char* type) const;

  const void* node_ = nullptr;
  /// For errors. It points into the document.
  std::string_view name_;
};

class document {
public:
  /// Refuses text that is not JSON in UTF-8, or that nests deeper than `deepest_nesting`.
  static result<document> parse(std::string_view text);

  view root() const;

private:
  struct tree;
  std::shared_ptr<tree> tree_;
};

/// Parses `text` and decodes its root. A value of the wrong type becomes a failure.
template <class Decode>
auto decode(std::string_view text, Decode decode_root) -> result<decltype(decode_root(view{}))> {
  const auto parsed = document::parse(text);
  if (!parsed)
    return parsed.error();
  try {
    return decode_root(parsed->root());
  } catch (const type_error& wrong) {
    return failure{fault::unavailable, std::string{"unexpected JSON: "} + wrong.what()};
  }
}

/// `decode`, for a function that keeps what it reads.
template <class Visit>
result<done> read(std::string_view text, Visit visit_root) {
  return decode(text, [&](view root) {
    visit_root(root);
    return done{};
  });
}

} // namespace troupe::json
