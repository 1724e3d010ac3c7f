#include "adapters/traffic/access_log.hpp"

#include "adapters/json/writer.hpp"
#include "adapters/traffic/requests.hpp"

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace troupe::traffic {
namespace {

constexpr metric dropped_lines{metric::type::counter, "troupe_fallback_access_log_dropped_total",
                               "Lines of the access log that stdout did not take."};

constexpr duration patience_at_exit = 2s;

json::value in_milliseconds(duration span) {
  return span / 1ms;
}

struct queued_request {
  request_record request;
  std::string pod;
};

/// The names of objects are short, so an allowance covers them.
std::size_t queued_size_of(const request_record& request) {
  constexpr std::size_t allowance = 256;
  return sizeof(queued_request) + allowance + request.request_id.size() + request.method.size()
         + request.host.size() + request.path.size() + request.why.size();
}

} // namespace

std::string format_request(const request_record& request, const std::string& pod) {
  const auto& origin = request.origin;
  json::object line;
  line.add("time", to_micro_timestamp(request.started))
      .add("requestId", as_ascii(request.request_id))
      .add("client", as_ascii(request.client))
      .add("method", as_ascii(request.method))
      .add("host", as_ascii(request.host))
      .add("path", as_ascii(request.path))
      .add("status", request.status);
  if (!origin.kind.empty())
    line.add("routeKind", origin.kind)
        .add("route", to_string(origin.route))
        .add("rule", origin.index)
        .add_unless_empty("ruleName", origin.name);
  if (request.service)
    line.add("service", to_string(request.service->service)).add("port", request.service->port);
  line.add_unless_empty("pod", pod).add_unless_empty("endpoint", endpoint_of(request));
  if (request.connect_time)
    line.add("connectMs", in_milliseconds(*request.connect_time));
  if (request.response_time)
    line.add("responseMs", in_milliseconds(*request.response_time));
  return line.add("totalMs", in_milliseconds(request.total_time))
      .add("retries", request.retries)
      .add("bytesSent", request.bytes_sent)
      .add_if(request.is_cut_short, "cutShort", true)
      .add_unless_empty("why", request.why)
      .str();
}

bool write_to_stdout(std::string_view lines) {
  // stdio would hold a lock while it blocks, which the process needs in order to exit.
  while (!lines.empty()) {
    const auto written = ::write(STDOUT_FILENO, lines.data(), lines.size());
    if (written >= 0)
      lines.remove_prefix(static_cast<std::size_t>(written));
    else if (pollfd output{STDOUT_FILENO, POLLOUT}; errno == EAGAIN)
      ::poll(&output, 1, -1);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

/// Its thread shares it, and so may outlive the log.
class access_log::writer {
public:
  writer(line_sink sink, std::shared_ptr<metrics> meter)
      : sink_(std::move(sink)), meter_(std::move(meter)) {
    count_dropped(0);
  }

  void add(const request_record& request, const std::string& pod) {
    const auto size = queued_size_of(request);
    std::unique_lock lock{mutex_};
    if (queued_bytes_ + size > most_queued_bytes) {
      lock.unlock();
      count_dropped(1);
      return;
    }
    queued_bytes_ += size;
    queue_.push_back({request, pod});
    changed_.notify_all();
  }

  void run() {
    for (auto batch = next_batch(); !batch.empty(); batch = next_batch()) {
      std::string lines;
      for (const auto& [request, pod] : batch)
        lines.append(format_request(request, pod)).append("\n");
      if (!sink_(lines))
        count_dropped(batch.size());
    }
    const std::scoped_lock lock{mutex_};
    has_ended_ = true;
    changed_.notify_all();
  }

  void close() {
    std::unique_lock lock{mutex_};
    is_closed_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, patience_at_exit, [&] { return has_ended_; });
  }

private:
  /// It is empty only once the log is closed.
  std::vector<queued_request> next_batch() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return is_closed_ || !queue_.empty(); });
    queued_bytes_ = 0;
    return std::exchange(queue_, {});
  }

  void count_dropped(std::size_t lines) {
    meter_->record(dropped_lines, {}, static_cast<double>(lines));
  }

  line_sink sink_;
  std::shared_ptr<metrics> meter_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<queued_request> queue_;
  std::size_t queued_bytes_ = 0;
  bool is_closed_ = false;
  bool has_ended_ = false;
};

access_log::access_log(config::logged_requests wanted, line_sink sink,
                       std::shared_ptr<metrics> meter)
    : wanted_(wanted), writer_(std::make_shared<writer>(std::move(sink), std::move(meter))) {
  std::thread{&writer::run, writer_}.detach();
}

access_log::~access_log() {
  writer_->close();
}

void access_log::add(const request_record& request, const std::string& pod) {
  if (wanted_ == config::logged_requests::all
      || (wanted_ == config::logged_requests::errors && is_error(request)))
    writer_->add(request, pod);
}

} // namespace troupe::traffic
