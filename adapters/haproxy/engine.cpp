#include "adapters/haproxy/engine.hpp"

#include "adapters/haproxy/feeder.hpp"

#include <condition_variable>
#include <deque>
#include <future>

namespace troupe::haproxy {
namespace {

constexpr duration look_interval = 1s;

/// A socket's path has at most 107 bytes, and HAProxy adds a suffix while it binds one.
constexpr std::size_t longest_work_dir = 80;

/// Gives a feeder the thread that it may block.
class threaded_engine final : public engine {
public:
  explicit threaded_engine(engine_options options)
      : checks_(options.work_dir / worker_socket),
        thread_([this, options = std::move(options)](const std::stop_token& stop) {
          feeder haproxy{options, checks_, stop};
          work(haproxy, stop);
        }) {}

  reply<done> load(proxy_plan plan) override {
    const promise<done> loaded;
    post([loaded, plan = std::move(plan)](feeder& haproxy) mutable {
      loaded.answer(haproxy.load(std::move(plan)));
    });
    return loaded.get_reply();
  }

  bool has_overdue_checks() const override { return checks_.has_overdue_checks(); }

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
        next_look = std::chrono::steady_clock::now() + look_interval;
      }
      if (const auto next = take_job(stop, next_look))
        next(haproxy);
    }
  }

  check_reader checks_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<job> jobs_;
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
  if (folder.size() > longest_work_dir || folder.find_first_of(",$") != std::string::npos)
    return failure{fault::rejected,
                   "HAProxy's sockets cannot be in " + folder
                       + ": the path is over 80 bytes long, or has a comma or a $"};
  if (!options.meter)
    options.meter = std::make_shared<no_metrics>();
  return std::shared_ptr<engine>{std::make_shared<threaded_engine>(std::move(options))};
}

} // namespace troupe::haproxy
