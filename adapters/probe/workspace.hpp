#pragma once

// The clients that the probe works with, and how it waits for them. Its steps follow one another,
// so they block the command's thread.

#include "adapters/http/blocking.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/kubernetes/session.hpp"
#include "adapters/oci/api_client.hpp"
#include "adapters/oci/probe_client.hpp"
#include "adapters/system/progress.hpp"

#include <atomic>

namespace troupe::probe {

struct connections {
  kubernetes::access cluster;
  oci::clouds clouds;
  std::string user_agent;
};

/// Thrown by a wait, to end the trials early.
struct stopped : std::runtime_error {
  using runtime_error::runtime_error;
};

inline instant now() {
  return std::chrono::steady_clock::now();
}

/// OCI gives the same answer for what is missing and for what IAM forbids.
bool is_forbidden(const failure& why);
/// Whether the same call may succeed a moment later.
bool is_transient(const failure& why);

class workspace {
public:
  using path = std::vector<std::string>;

  /// A call that fails for a transient reason is made up to `attempts` times.
  workspace(connections given, int attempts);
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace() { loop_.stop(); }

  const http::event_loop& loop() const { return loop_; }
  const oci::clouds& clouds() const { return given_.clouds; }
  oci::probe_client& probe_api() { return probe_api_; }
  oci::cloud& cloud_for(balancer type) const;

  /// No signal cuts a call short, since what it made would then be unknown.
  template <class Start>
  auto call(Start start) {
    auto answer = http::wait_for(loop_, start());
    for (int made = 1; !answer && is_transient(answer.error()) && made < attempts_; ++made) {
      std::this_thread::sleep_for(500ms * (1U << made));
      answer = http::wait_for(loop_, start());
    }
    return answer;
  }

  /// Calls `start` with a guard whose retry token is the same for every attempt.
  template <class Start>
  auto write(Start start) {
    const auto guard = new_guard();
    return call([&] { return start(guard); });
  }

  /// Returns the id of the work request.
  result<std::string> begin_deleting(const std::string& load_balancer_id);

  /// Waits for the work request that a write was given. Returns its load balancer's id.
  result<std::string> finish(balancer type, const result<std::string>& work_request);

  /// A PATCH is a merge patch.
  reply<http::response> send_to_cluster(const std::string& method, const path& where,
                                        const json::object& body = {},
                                        const http::parameters& query = {});
  result<json::document> call_cluster(const std::string& method, const path& where,
                                      const json::object& body = {},
                                      const http::parameters& query = {});

  /// Returns whether `is_done` came true in time. It and `pause` may throw `stopped`.
  bool poll(duration patience, const std::function<bool()>& is_done);
  void pause(duration span);

  /// From now on a first SIGINT or SIGTERM stops the waits, as `deadline` does. A second says what
  /// is left, and ends the process.
  void stop_on_signal_or_at(instant deadline);
  /// From now on no wait is stopped.
  void begin_clean_up() { is_cleaning_up_ = true; }

  /// These keep the list that a second signal prints.
  void expect_left(const std::string& thing);
  void set_left(std::vector<std::string> things);

  /// Both write to stderr: the status line, and a line that stays. `show` may throw `stopped`.
  void show(std::string_view step);
  void tell(std::string_view line);

private:
  oci::write_guard new_guard() const;
  void throw_if_stopped() const;
  void await_signal();
  [[noreturn]] void leave_at_once();

  http::event_loop loop_;
  connections given_;
  oci::probe_client probe_api_{given_.clouds.api};
  kubernetes::session cluster_;
  int attempts_;
  /// The ports demand a leader's permit. The probe has no rival, so this fence never shuts.
  std::shared_ptr<leadership> fence_ = std::make_shared<leadership>(now);
  instant deadline_ = instant::max();
  bool is_cleaning_up_ = false;
  std::atomic<bool> is_interrupted_ = false;
  /// Only the loop's thread touches it.
  bool has_offered_to_leave_ = false;

  /// Guards the two below, which a signal's handler uses on the loop's thread.
  std::mutex mutex_;
  progress_line progress_;
  std::vector<std::string> left_;
};

/// Lower-case hex, for a name or a retry token.
std::string random_text(std::size_t length);

} // namespace troupe::probe
