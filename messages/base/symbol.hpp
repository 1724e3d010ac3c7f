#pragma once

#include <fmt/format.h>

#include <atomic>
#include <compare>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

namespace troupe {

template <class T>
concept text_like = std::convertible_to<const T&, std::string_view>;

/// An interned string, for text that many objects repeat, such as names and conditions. Equal
/// symbols share one copy of it, which goes with the last of them. Any thread may use symbols.
class symbol {
public:
  symbol() = default;
  symbol(std::string_view text);
  symbol(const std::string& text) : symbol(std::string_view{text}) {}
  symbol(const char* text) : symbol(std::string_view{text}) {}
  symbol(const symbol& other) : entry_(other.entry_) {
    if (entry_ != nullptr)
      entry_->second.fetch_add(1, std::memory_order_relaxed);
  }
  symbol(symbol&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  symbol& operator=(symbol other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~symbol() {
    if (entry_ != nullptr)
      release();
  }

  const std::string& str() const { return entry_ != nullptr ? entry_->first : no_text; }
  operator const std::string&() const { return str(); }
  operator std::string_view() const { return str(); }
  bool empty() const { return entry_ == nullptr; }
  std::size_t size() const { return str().size(); }
  std::size_t find(const auto& part) const { return str().find(part); }
  bool starts_with(std::string_view start) const { return str().starts_with(start); }
  bool ends_with(std::string_view end) const { return str().ends_with(end); }

  bool operator==(const symbol&) const = default;
  bool operator==(const text_like auto& other) const { return str() == std::string_view{other}; }
  std::strong_ordering operator<=>(const symbol& other) const {
    return *this == other ? std::strong_ordering::equal
                          : std::string_view{*this} <=> std::string_view{other};
  }

  friend std::string operator+(const symbol& first, const symbol& second) {
    return first.str() + second.str();
  }
  friend std::string operator+(const symbol& first, const char* second) {
    return first.str() + second;
  }
  friend std::string operator+(const char* first, const symbol& second) {
    return first + second.str();
  }
  friend std::string operator+(std::string first, const symbol& second) {
    return std::move(first) + second.str();
  }

  friend std::ostream& operator<<(std::ostream& out, const symbol& text);

  /// The same for equal symbols, while any of them lasts.
  std::uintptr_t identity() const { return reinterpret_cast<std::uintptr_t>(entry_); }

  /// How many different texts are held.
  static std::size_t count();

private:
  void release() noexcept;

  static inline const std::string no_text;

  /// The text, and how many symbols have it. It is null for the empty text.
  std::pair<const std::string, std::atomic<std::size_t>>* entry_ = nullptr;
};

/// An order of keys that are made of symbols. It reads no text, and differs from run to run.
struct by_identity {
  bool operator()(const auto& one, const auto& other) const {
    return one.identity() < other.identity();
  }
};

} // namespace troupe

template <>
struct fmt::formatter<troupe::symbol> : formatter<std::string_view> {};

// Each of the two converts to the other, so algorithms must be told how to compare them.
template <template <class> class One, template <class> class Other>
struct std::basic_common_reference<troupe::symbol, std::string, One, Other> {
  using type = std::string_view;
};
template <template <class> class One, template <class> class Other>
struct std::basic_common_reference<std::string, troupe::symbol, One, Other> {
  using type = std::string_view;
};
template <template <class> class One, template <class> class Other>
struct std::basic_common_reference<troupe::symbol, std::string_view, One, Other> {
  using type = std::string_view;
};
template <template <class> class One, template <class> class Other>
struct std::basic_common_reference<std::string_view, troupe::symbol, One, Other> {
  using type = std::string_view;
};
