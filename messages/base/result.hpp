#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace troupe {

/// Why a call failed, in the terms that decide what to do next.
enum class fault : std::uint8_t {
  not_found,
  /// Someone else wrote first: read again.
  conflict,
  /// The server no longer has the history that was asked for.
  expired,
  denied,
  throttled,
  /// The request itself is wrong, so repeating it will not help soon.
  rejected,
  /// The request never left this process.
  unreachable,
  /// No answer came in time. The request may have taken effect.
  timed_out,
  /// The server or the connection broke. The request may have taken effect.
  unavailable,
  /// The write was held back, because this replica does not lead.
  not_leader,
};

struct failure {
  fault kind = fault::unavailable;
  std::string message;
  /// The server's own name for the error, if it gave one.
  std::string code;
  std::string request_id;

  bool operator==(const failure&) const = default;
};

inline bool may_have_taken_effect(const failure& why) {
  return why.kind == fault::timed_out || why.kind == fault::unavailable;
}

inline std::string to_string(const failure& why) {
  auto text = why.code.empty() ? why.message : why.code + ": " + why.message;
  return why.request_id.empty() ? text : text + " (request id " + why.request_id + ")";
}

/// The value of a call that has nothing to return.
struct done {};

template <class T>
class [[nodiscard]] result {
public:
  result(T value) : state_(std::move(value)) {}
  result(failure why) : state_(std::move(why)) {}

  explicit operator bool() const { return state_.index() == 0; }
  bool failed_with(fault kind) const { return !*this && error().kind == kind; }
  const failure& error() const { return std::get<failure>(state_); }

  T& operator*() { return std::get<T>(state_); }
  const T& operator*() const { return std::get<T>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

private:
  std::variant<T, failure> state_;
};

} // namespace troupe
