#pragma once

// `troupe actors` and `troupe top`: clients of the API in docs/reference/console-api.md.

#include "messages/base/result.hpp"
#include "messages/base/time.hpp"

namespace troupe::terminal {

struct console_access {
  std::string url = "http://127.0.0.1:8090";
  std::string token_file;
};

/// As typed. An empty field keeps everything.
struct actor_filter {
  std::string kind;
  std::string ns;
  std::string state;
  std::string sort;
};

struct actors_request {
  console_access console;
  actor_filter filter;
  /// One actor, or a kind to list.
  std::string id;
  bool as_tree = false;
  bool as_json = false;
};

struct top_request {
  console_access console;
  actor_filter filter;
  duration interval = 1s;
  bool once = false;
};

// Both write to stdout. The message of a failure is safe to print.

result<done> show_actors(const actors_request& request);

/// Runs until `q` or a signal. It prints one frame instead if stdout is no terminal.
result<done> run_top(const top_request& request);

} // namespace troupe::terminal
