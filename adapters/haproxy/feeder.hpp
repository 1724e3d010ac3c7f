#pragma once

#include "adapters/haproxy/log_receiver.hpp"
#include "adapters/haproxy/master.hpp"
#include "adapters/haproxy/worker.hpp"

namespace troupe::haproxy {

/// Decides what each change takes: the runtime API, a reload now, or one later. Every call blocks,
/// and all must come from one thread.
class feeder {
public:
  /// The feeder tells `checks` which sections to ask about, and keeps both references.
  feeder(engine_options options, check_reader& checks, const log_receiver& requests,
         std::stop_token stop);

  result<done> load(proxy_plan plan);

  /// Why HAProxy does not serve a route as it is written, by the route's UID.
  string_map refusals() const;

  /// Notices a new certificate or HAProxy's death, removes what has gone, and starts a reload whose
  /// time has come.
  void look_around();

  /// Drains HAProxy, after which nothing is loaded.
  void drain(duration patience);

private:
  result<done> apply();
  result<done> reload_if_due();
  reload_need need() const;
  bool has_room_for(reload_need need) const;
  bool may_reload(reload_need need) const;
  result<done> leave_out_refused();
  result<done> reload();
  result<done> follow();
  void forget_worker(const failure& why);
  void share_memory();
  void follow_certificate();
  result<secret_text> read_certificate();
  result<done> check(const configuration& config) const;
  void say(log_level level, const std::string& message) const;

  engine_options options_;
  check_reader& checks_;
  const log_receiver& requests_;
  master haproxy_;
  std::string fixed_sections_;
  proxy_plan plan_;
  configuration config_;
  /// It is unset until a worker serves, and while what that holds is in doubt.
  std::optional<worker> worker_;
  /// The shortfalls that HAProxy's check has found nothing wrong with.
  reasons_by_part checked_shortfalls_;
  secret_text refused_certificate_;
  struct {
    secret_text files;
    secret_text pem;
  } last_read_;
  std::vector<pid_t> old_workers_;
  std::optional<instant> last_reload_;
  std::uint32_t lost_records_ = 0;
  bool has_ended_ = false;
};

} // namespace troupe::haproxy
