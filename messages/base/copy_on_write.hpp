#pragma once

#include <atomic>
#include <memory>

namespace troupe {

/// A container that is cheap to copy and to compare: copies share it until one is edited.
template <class T>
class copy_on_write {
public:
  copy_on_write() = default;
  copy_on_write(T value) : value_(std::make_shared<T>(std::move(value))) {}
  copy_on_write(std::initializer_list<typename T::value_type> items) : copy_on_write(T(items)) {}

  const T& operator*() const {
    static const T empty{};
    return value_ ? *value_ : empty;
  }
  const T* operator->() const { return &**this; }

  /// The value as it is now, which no later edit changes. It is null if there has been none.
  std::shared_ptr<const T> snapshot() const { return value_; }

  /// The reference must not be used after this object has been copied.
  T& edit() {
    if (value_.use_count() != 1)
      value_ = std::make_shared<T>(**this);
    // The last other copy may have been read, and dropped, on another thread.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *value_;
  }

  bool operator==(const copy_on_write& other) const {
    return value_ == other.value_ || **this == *other;
  }

private:
  std::shared_ptr<T> value_;
};

} // namespace troupe
