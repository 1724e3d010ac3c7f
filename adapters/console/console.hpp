#pragma once

// The console: a page, and the JSON API behind it. It reads the registry, and sends no actor a
// message unless an operator gives an order.

#include "adapters/console/attention.hpp"
#include "adapters/console/auth.hpp"
#include "adapters/console/overview.hpp"
#include "adapters/console/traffic_view.hpp"

namespace troupe::console {

struct console_options {
  access_rules access;
  bool allows_actions = false;
  std::function<replica_facts()> describe_self;
  /// Every replica that has been heard from lately.
  std::function<std::vector<replica_facts>()> replica_list;
  std::shared_ptr<logger> log;
  std::function<wall_time()> wall_clock;
  traffic_source ask_proxy;
};

/// Call it on one thread only.
class service {
public:
  service(const runtime& replica, console_options options)
      : replica_(replica), options_(std::move(options)) {}

  task<http::response> answer(http::incoming_request request);

private:
  task<http::response> route(const http::incoming_request& request);
  http::response read(const std::string& path, const http::incoming_request& request);
  http::response act(const std::string& path, const http::incoming_request& request) const;

  const runtime& replica_;
  console_options options_;
  mailbox_watch mailboxes_;
};

} // namespace troupe::console
