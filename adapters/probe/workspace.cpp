#include "adapters/probe/workspace.hpp"

#include "adapters/system/text.hpp"

#include <csignal>
#include <iostream>
#include <random>

namespace troupe::probe {
namespace {

constexpr duration work_request_patience = 10min;
constexpr int exit_interrupted = 128 + SIGINT;

auto identity_for(const kubernetes::access& how) {
  auto source = kubernetes::identity_source(how);
  if (!source)
    throw std::invalid_argument{source.error().message};
  return std::move(*source);
}

failure failure_of(const oci::work_request& failed) {
  return {failed.error_code == "BAD_INPUT" ? fault::rejected : fault::unavailable,
          failed.error_message, failed.error_code};
}

} // namespace

bool is_forbidden(const failure& why) {
  return why.kind == fault::not_found || why.kind == fault::denied;
}

bool is_transient(const failure& why) {
  return may_have_taken_effect(why) || why.kind == fault::throttled
         || why.kind == fault::unreachable;
}

workspace::workspace(connections given, int attempts)
    : given_(std::move(given)),
      cluster_(loop_, given_.cluster, identity_for(given_.cluster)),
      attempts_(attempts) {
  fence_->lead_until(instant::max());
}

oci::cloud& workspace::cloud_for(balancer type) const {
  return type == balancer::network ? *clouds().network : *clouds().load_balancers;
}

oci::write_guard workspace::new_guard() const {
  return {{fence_, fence_->current_term()}, random_text(32)};
}

result<std::string> workspace::begin_deleting(const std::string& load_balancer_id) {
  return write([&](const auto& guard) {
    return cloud_for(balancer_of(load_balancer_id))
        .apply(load_balancer_id, {oci::write::verb::remove, oci::whole_load_balancer{}}, guard);
  });
}

result<std::string> workspace::finish(balancer type, const result<std::string>& work_request) {
  using progress = oci::work_request::progress;
  if (!work_request)
    return work_request;
  result<oci::work_request> read = oci::work_request{};
  // A new work request may not be readable at first.
  const auto readable_by = now() + 15s;
  poll(work_request_patience, [&] {
    read = call([&] { return cloud_for(type).get_work_request(*work_request); });
    return read ? read->state != progress::pending : now() > readable_by;
  });
  if (!read)
    return failure{fault::unavailable, read.error().message, read.error().code};
  if (read->state == progress::pending)
    return failure{fault::timed_out, "the work request did not end in time"};
  if (read->state == progress::failed)
    return failure_of(*read);
  return read->load_balancer_id;
}

reply<http::response> workspace::send_to_cluster(const std::string& method, const path& where,
                                                 const json::object& body,
                                                 const http::parameters& query) {
  http::request sent{.method = method,
                     .address = cluster_.server().below(where, query),
                     .headers = {{"user-agent", given_.user_agent}},
                     .timeout = 10s};
  if (sent.has_body()) {
    sent.headers["content-type"] =
        method == "PATCH" ? "application/merge-patch+json" : "application/json";
    sent.body = body.str();
  }
  return run_on(loop_.home(), cluster_.send(std::move(sent)));
}

result<json::document> workspace::call_cluster(const std::string& method, const path& where,
                                               const json::object& body,
                                               const http::parameters& query) {
  const auto answer = call([&] { return send_to_cluster(method, where, body, query); });
  return answer ? json::document::parse(answer->body) : answer.error();
}

bool workspace::poll(duration patience, const std::function<bool()>& is_done) {
  const auto end = now() + patience;
  throw_if_stopped();
  for (duration interval = 100ms; !is_done(); interval = std::min<duration>(interval * 3 / 2, 2s)) {
    if (now() >= end)
      return false;
    pause(interval);
  }
  return true;
}

void workspace::pause(duration span) {
  for (const auto end = now() + span; now() < end; std::this_thread::sleep_for(50ms))
    throw_if_stopped();
}

void workspace::throw_if_stopped() const {
  if (is_cleaning_up_)
    return;
  if (is_interrupted_)
    throw stopped{"the probe was interrupted"};
  if (now() > deadline_)
    throw stopped{"the probe ran out of time"};
}

void workspace::stop_on_signal_or_at(instant deadline) {
  deadline_ = deadline;
  // With its terminal closed, the probe runs on to its clean-up.
  std::ignore = std::signal(SIGHUP, SIG_IGN);
  await_signal();
}

void workspace::await_signal() {
  loop_.on_termination([this] {
    if (has_offered_to_leave_)
      leave_at_once();
    await_signal();
    // `timeout` signals a process and then its group, which must not count as twice.
    if (!is_interrupted_.exchange(true))
      loop_.home()->post_after(100ms, [this] {
        has_offered_to_leave_ = true;
        tell("Stopping, and removing what was made. Press Ctrl-C again to leave it.");
      });
  });
}

void workspace::leave_at_once() {
  const std::scoped_lock lock{mutex_};
  progress_.erase();
  if (!left_.empty())
    std::cerr << "These may be left, and a load balancer costs money until it is deleted:\n  "
              << join(map_to_vector(left_, printable), "\n  ")
              << "\nRun `troupe doctor --probe` again to remove them.\n";
  std::_Exit(exit_interrupted);
}

void workspace::expect_left(const std::string& thing) {
  const std::scoped_lock lock{mutex_};
  if (!contains(left_, thing))
    left_.push_back(thing);
}

void workspace::set_left(std::vector<std::string> things) {
  const std::scoped_lock lock{mutex_};
  left_ = std::move(things);
}

void workspace::show(std::string_view step) {
  throw_if_stopped();
  const std::scoped_lock lock{mutex_};
  progress_.show(step);
}

void workspace::tell(std::string_view line) {
  const std::scoped_lock lock{mutex_};
  progress_.erase();
  std::cerr << printable(line) + "\n";
}

std::string random_text(std::size_t length) {
  std::random_device source;
  std::string text;
  while (text.size() < length)
    text += fmt::format("{:08x}", source());
  return text.substr(0, length);
}

} // namespace troupe::probe
