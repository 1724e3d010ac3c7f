#pragma once

#include <cstdint>
#include <string>

namespace troupe {

enum class log_level : std::uint8_t { debug, info, warning, error };

struct log_entry {
  log_level level = log_level::info;
  /// The id of the actor that speaks, such as `HTTPRoute/shop/cart`.
  std::string actor;
  /// The object that it speaks of, such as `shop/cart`.
  std::string object;
  std::string message;
  /// The cloud's id for the request concerned.
  std::string request_id;
};

/// Any thread may call it.
class logger {
public:
  virtual ~logger() = default;
  virtual void write(const log_entry& entry) = 0;
};

} // namespace troupe
