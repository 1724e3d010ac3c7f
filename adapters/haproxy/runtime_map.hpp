#pragma once

#include "adapters/haproxy/runtime_api.hpp"
#include "messages/base/object.hpp"

namespace troupe::haproxy {

/// One map of one worker, which it keeps as wanted through the runtime API. No key or value has a
/// space or a control character. After a failure it no longer knows what the worker holds.
class runtime_map {
public:
  /// A key that is no longer wanted stays for `delay`. If there is a `placeholder`, every change
  /// waits for so long, and the key has that value meanwhile.
  runtime_map(std::string name, duration delay, std::string placeholder = {});

  /// A null value removes the key. Neither of these gives the worker any order.
  void want(const std::string& key, const std::string* value);
  void want_none_under(const std::string& prefix);

  /// For a worker that is to start with what is wanted.
  void start();
  void add_file(string_map& files) const;

  /// Makes the changes that are wanted, or starts their delays.
  result<done> flush(const runtime_api& api);

  /// Makes the changes whose delay is over.
  result<done> sweep(const runtime_api& api);

private:
  /// A key with no value is to go.
  using changes = std::map<std::string, std::optional<std::string>>;

  struct delayed_change {
    std::optional<std::string> value;
    instant due;
  };

  std::optional<std::string> final_value_of(const std::string& key) const;
  result<done> apply(const changes& due, const runtime_api& api);
  result<done> replace_all(const runtime_api& api) const;

  std::string name_;
  duration delay_;
  std::string placeholder_;
  string_map held_;
  changes wanted_;
  std::map<std::string, delayed_change> delayed_;
};

} // namespace troupe::haproxy
