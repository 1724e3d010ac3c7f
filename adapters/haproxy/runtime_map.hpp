#pragma once

#include "adapters/haproxy/runtime_api.hpp"
#include "messages/base/object.hpp"

namespace troupe::haproxy {

/// One map of one worker, which it keeps as wanted through the runtime API. No key or value has a
/// space or a control character.
class runtime_map {
public:
  /// A key that is no longer wanted stays for `delay`.
  runtime_map(std::string name, string_map held, duration delay);

  /// Adds the file from which a worker starts with these entries.
  void add_file(string_map& files) const;

  /// After a failure it no longer knows what the worker holds.
  result<done> follow(const string_map& wanted, const runtime_api& api);

  /// Removes the keys whose delay is over.
  result<done> sweep(const runtime_api& api);

private:
  result<done> add_missing(const string_map& wanted, const runtime_api& api);

  std::string name_;
  string_map held_;
  duration delay_;
  std::map<std::string, instant> removal_times_;
};

} // namespace troupe::haproxy
