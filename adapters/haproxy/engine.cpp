#include "adapters/haproxy/engine.hpp"

#include "adapters/haproxy/feeder.hpp"
#include "adapters/haproxy/frontends.hpp"

#include <condition_variable>
#include <deque>
#include <future>

namespace troupe::haproxy {
namespace {

constexpr duration look_interval = 1s;

/// HAProxy refuses more, and a pod with no CPU limit counts all of its node's cores.
constexpr std::size_t most_threads = 64;

/// A socket's path has at most 107 bytes, and HAProxy adds a suffix while it binds one.
constexpr std::size_t longest_work_dir = 80;

/// Gives a feeder the thread that it may block.
class threaded_engine final : public engine {
public:
  threaded_engine(engine_options options, std::unique_ptr<log_receiver> requests)
      : checks_(options.work_dir / worker_socket),
        requests_(std::move(requests)),
        thread_([this, options = std::move(options)](const std::stop_token& stop) {
          feeder haproxy{options, checks_, *requests_, stop};
          work(haproxy, stop);
        }) {}

  reply<done> load(proxy_plan plan) override {
    const promise<done> loaded;
    post([this, loaded, plan = std::move(plan)](feeder& haproxy) mutable {
      auto ended = haproxy.load(std::move(plan));
      note_refusals(haproxy);
      loaded.answer(std::move(ended));
    });
    return loaded.get_reply();
  }

  string_map refusals() override {
    const std::scoped_lock lock{mutex_};
    return refusals_;
  }

  checks_by_port checks_of(const std::set<object_key>& services) override {
    return checks_.checks_of(services);
  }

  std::set<int> unmarked_ports() override { return checks_.unmarked_ports(); }

  void drain(duration patience) override {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const auto drained = std::make_shared<std::promise<void>>();
    const auto finished = drained->get_future();
    post([drained, deadline](feeder& haproxy) {
      haproxy.drain(deadline - std::chrono::steady_clock::now());
      drained->set_value();
    });
    finished.wait_until(deadline);
  }

private:
  using job = std::function<void(feeder&)>;

  void post(job next) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(std::move(next));
    has_job_.notify_one();
  }

  void note_refusals(const feeder& haproxy) {
    auto latest = haproxy.refusals();
    const std::scoped_lock lock{mutex_};
    refusals_ = std::move(latest);
  }

  /// The next job, or null if none has come by then.
  job take_job(const std::stop_token& stop, instant deadline) {
    std::unique_lock lock{mutex_};
    if (!has_job_.wait_until(lock, stop, deadline, [this] { return !jobs_.empty(); }))
      return nullptr;
    auto next = std::move(jobs_.front());
    jobs_.pop_front();
    return next;
  }

  void work(feeder& haproxy, const std::stop_token& stop) {
    instant next_look;
    while (!stop.stop_requested()) {
      if (std::chrono::steady_clock::now() >= next_look) {
        haproxy.look_around();
        note_refusals(haproxy);
        next_look = std::chrono::steady_clock::now() + look_interval;
      }
      if (const auto next = take_job(stop, next_look))
        next(haproxy);
    }
  }

  check_reader checks_;
  std::unique_ptr<log_receiver> requests_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<job> jobs_;
  string_map refusals_;
  /// Last, so that it ends before what it uses.
  std::jthread thread_;
};

} // namespace

result<std::shared_ptr<engine>> make_engine(engine_options options) {
  std::error_code error;
  options.work_dir = std::filesystem::absolute(options.work_dir, error);
  if (!error)
    std::filesystem::create_directories(options.work_dir, error);
  const auto folder = options.work_dir.string();
  if (error)
    return failure{fault::rejected, "cannot make the folder " + folder + ": " + error.message()};
  if (folder.size() > longest_work_dir || folder.find_first_of(",$?;") != std::string::npos)
    return failure{fault::rejected,
                   "HAProxy's sockets cannot be in " + folder
                       + ": the path is over 80 bytes long, or has one of , ; ? $"};
  if (!options.meter)
    options.meter = std::make_shared<no_metrics>();
  options.threads = std::min(options.threads, most_threads);
  auto requests = log_receiver::start(options);
  if (!requests)
    return requests.error();
  return std::shared_ptr<engine>{
      std::make_shared<threaded_engine>(std::move(options), std::move(*requests))};
}

} // namespace troupe::haproxy
