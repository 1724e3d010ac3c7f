#pragma once

// What needs an operator's attention, in words.

#include "actors/runtime/actor_stats.hpp"

namespace troupe::console {

/// Compares each deep mailbox with what it held a little earlier.
class mailbox_watch {
public:
  static constexpr std::int64_t deep = 100;

  void look_at(const std::vector<actor_facts>& actors, wall_time now);
  bool is_growing(const actor_facts& actor) const;

private:
  using depths = std::map<std::string, std::int64_t>;

  depths earlier_;
  depths latest_;
  wall_time latest_at_;
};

struct concern {
  std::string actor;
  bool is_error = false;
  std::string text;
};

/// Errors come first.
std::vector<concern> concerns_among(const std::vector<actor_facts>& actors,
                                    const mailbox_watch& mailboxes, wall_time now);

} // namespace troupe::console
