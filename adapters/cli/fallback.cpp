// The wiring of `troupe fallback`.

#include "adapters/cli/connect.hpp"
#include "adapters/cli/probes.hpp"
#include "adapters/cli/proxy_link.hpp"
#include "adapters/cli/replica.hpp"
#include "adapters/cli/start.hpp"
#include "adapters/cli/traffic_link.hpp"
#include "adapters/haproxy/engine.hpp"
#include "adapters/kubernetes/api_client.hpp"
#include "adapters/system/container_limits.hpp"
#include "adapters/system/name_resolver.hpp"
#include "adapters/takeover/takeover.hpp"
#include "adapters/telemetry/logging.hpp"

#include <fmt/core.h>

#include <thread>

namespace troupe::cli {
namespace {

/// What the requests in hand are given, once nothing new is taken.
constexpr duration last_requests = 15s;
/// How long it waits for OCI beyond the drain time. The chart's grace period allows for it.
constexpr duration patience_for_oci = 10min;

/// Once it holds a table it stays ready, whatever becomes of the API server: the last table is
/// better than none, and all the pods would fail together.
class status_server {
public:
  status_server(const runtime& replica, const prometheus_metrics& recorded, haproxy::engine& engine,
                traffic::monitor& seen)
      : replica_(replica), recorded_(recorded), engine_(engine), seen_(seen) {}

  http::response answer(const http::incoming_request& request) {
    for (const auto& actor : replica_.actors().of_kind(engine_actor_kind))
      if (auto shown = actor.showing<loaded_debug_state>())
        loaded_ = std::move(shown);
    if (request.path == "/readyz")
      return loaded_ ? http::response{200, {}, "ok\n"} : http::response{503, {}, why_not_ready()};
    if (auto told = loaded_ ? state_.answer(request, *loaded_, engine_) : std::nullopt)
      return *told;
    const auto checks = std::bind_front(&status_server::checks_of, this);
    if (auto told = answer_console(request, seen_, checks))
      return *told;
    return answer_probe(request, replica_, recorded_,
                        [&](prometheus_metrics& into) { seen_.record_metrics(checks, into); });
  }

private:
  checks_by_port checks_of(const std::set<object_key>& services) const {
    return loaded_ ? engine_.checks_of(services) : checks_by_port{};
  }

  std::string why_not_ready() const {
    if (const auto problems = replica_.problems(); !problems.empty())
      return problems.front() + "\n";
    const auto actors = replica_.actors().of_kind(engine_actor_kind);
    if (actors.empty())
      return "waiting for the proxy's Service to exist\n";
    return "loading: " + actors.front().remark + actors.front().last_error + "\n";
  }

  const runtime& replica_;
  const prometheus_metrics& recorded_;
  haproxy::engine& engine_;
  traffic::monitor& seen_;
  shared<loaded_debug_state> loaded_;
  state_page state_;
};

/// Shows the monitor each plan, before the engine serves it.
class monitored_engine final : public proxy_engine {
public:
  monitored_engine(std::shared_ptr<proxy_engine> engine, std::shared_ptr<traffic::monitor> seen)
      : engine_(std::move(engine)), seen_(std::move(seen)) {}

  reply<done> load(proxy_plan plan) override {
    seen_->follow(plan);
    return engine_->load(std::move(plan));
  }

private:
  std::shared_ptr<proxy_engine> engine_;
  std::shared_ptr<traffic::monitor> seen_;
};

/// OCI knows the pod by its own address, or else by its node's.
bool is_in_use(const runtime& replica) {
  for (const auto& actor : replica.actors().of_kind(grant_list_actor_kind))
    if (const auto shown = actor.showing<addresses_debug_state>())
      return shown->in_use.contains(process_environment("POD_IP"))
             || shown->in_use.contains(process_environment("HOST_IP"));
  return false;
}

/// OCI goes on sending until the controller has drained this pod from each load balancer.
void await_drain(const runtime& replica, logger& log, duration least) {
  log.write({.message = fmt::format("stopping in {:.0f} s, or once no load balancer sends here",
                                    to_seconds(least))});
  std::this_thread::sleep_for(least);
  const auto deadline = std::chrono::steady_clock::now() + patience_for_oci;
  while (is_in_use(replica) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(200ms);
}

std::size_t memory_for(const config::settings& given) {
  const auto mebibytes = static_cast<std::size_t>(given.proxy_memory_mib);
  return mebibytes > 0 ? mebibytes << 20U : usable_memory();
}

result<std::shared_ptr<haproxy::engine>>
start_engine(const runtime_options& options, const config::settings& given,
             const std::shared_ptr<traffic::monitor>& seen) {
  return haproxy::make_engine({.program = given.haproxy,
                               .work_dir = std::filesystem::absolute(given.proxy_work_dir),
                               .certificate_dir = given.proxy_certificate_dir,
                               .address = given.proxy_address,
                               .metrics_address = given.proxy_metrics_address,
                               .status_address = given.metrics_address,
                               .threads = threads_for(given),
                               .memory_limit = memory_for(given),
                               .descriptor_limit = usable_descriptors(),
                               .on_request = std::bind_front(&traffic::monitor::note, seen),
                               .log = options.log,
                               .meter = options.meter,
                               .on_fatal = [on_fatal = options.on_fatal] { on_fatal("HAProxy"); }});
}

gateway_options options_for_proxy(const config::settings& given, const std::string& home) {
  auto options = gateway_options_from(given);
  options.fallback = {home, given.fallback_service};
  options.resolver = make_name_resolver();
  if (given.takes_over)
    takeover::answer_to_old_names(options);
  return options;
}

} // namespace

result<int> serve_fallback(const config::settings& given) {
  http::event_loop watching;
  http::event_loop serving;
  const auto how = find_cluster(given);
  const auto api =
      how ? kubernetes::make_client(watching, *how, {every_codec(), {}, user_agent}) : how.error();
  if (!api)
    return api.error();
  const auto meter = std::make_shared<prometheus_metrics>();
  const auto home = own_namespace(given, *how);
  auto options = watching_options(*api, given, home);
  options.log = make_logger(given.least_logged, given.logs_json);
  options.meter = meter;
  const auto end = await_shutdown(options, serving);
  const auto seen = std::make_shared<traffic::monitor>(traffic::monitor_options{
      .logged = given.proxy_access_log, .meter = meter, .own_name = replica_name(given)});
  const auto engine = start_engine(options, given, seen);
  if (!engine)
    return engine.error();
  add_proxy(options, options_for_proxy(given, home),
            std::make_shared<monitored_engine>(*engine, seen));

  const auto system = make_actor_system(threads_for(given));
  const runtime replica{*system, options};
  status_server status{replica, *meter, **engine, *seen};
  const auto port = http::serve(serving, given.metrics_address,
                                [&](const auto& request) { return status.answer(request); });
  if (port) {
    options.log->write(
        {.message =
             fmt::format("troupe {} started as the fallback proxy; probes and metrics on port {}",
                         TROUPE_VERSION, *port)});
    end->is_due.acquire();
  }
  if (port && end->status == 0) {
    await_drain(replica, *options.log, given.proxy_drain_time);
    (*engine)->drain(last_requests);
  }
  serving.stop();
  watching.stop();
  if (!port)
    return failure{fault::rejected, "metrics-address: " + port.error().message};
  return end->status.load();
}

} // namespace troupe::cli
