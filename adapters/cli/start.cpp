// The wiring of `troupe start`.

#include "adapters/cli/start.hpp"

#include "actors/ec2/controllers.hpp"
#include "actors/gateway/controllers.hpp"
#include "adapters/aws/api_client.hpp"
#include "adapters/cli/connect.hpp"
#include "adapters/cli/console_server.hpp"
#include "adapters/cli/probes.hpp"
#include "adapters/cli/proxy_link.hpp"
#include "adapters/cli/replica.hpp"
#include "adapters/kubernetes/api_client.hpp"
#include "adapters/takeover/takeover.hpp"
#include "adapters/telemetry/logging.hpp"
#include "messages/kinds/pod.hpp"

#include <fmt/core.h>

namespace troupe::cli {
namespace {

/// A thread each, so that neither a long list nor a slow scrape delays the lease or an OCI call.
struct event_loops {
  http::event_loop kubernetes;
  http::event_loop election;
  http::event_loop cloud;
  http::event_loop server;

  void stop() {
    for (auto* loop : {&server, &cloud, &kubernetes, &election})
      loop->stop();
  }
};

result<runtime_options> connect_to_cluster(const event_loops& loops, const kubernetes::access& how,
                                           const config::settings& given) {
  const auto replica = replica_name(given);
  const auto home = own_namespace(given, how);

  kubernetes::client_options client{every_codec(), replica, user_agent};
  client.label_selectors[&pod::type] = given.pod_selector;
  const auto api = kubernetes::make_client(loops.kubernetes, how, client);
  // A renewal that hangs must leave time for another.
  client.timeout = given.renew_deadline / 2;
  const auto election_api = kubernetes::make_client(loops.election, how, client);
  if (!api || !election_api)
    return api ? election_api.error() : api.error();

  auto options = watching_options(*api, given, home);
  options.election_api = *election_api;
  options.election = {{home, given.lease_name},
                      fmt::format("{}_{:016x}", replica, random_bits()),
                      std::chrono::floor<std::chrono::seconds>(given.lease_duration),
                      given.renew_deadline,
                      given.retry_period};
  return options;
}

result<done> add_gateway_module(runtime_options& options, const http::event_loop& loop,
                                const config::settings& given) {
  if (!given.enables_gateway.value_or(!given.enables_ec2 || is_oci_set_up(given))) {
    if (!given.enables_gateway)
      options.log->write(
          {.level = log_level::warning,
           .message = "there is no OCI config file, so the Gateway API is not served"});
    return done{};
  }
  const auto cloud = connect_to_oci(loop, given, options.meter);
  if (!cloud)
    return cloud.error();
  auto gateways = gateway_options_from(given);
  gateways.cloud = cloud->load_balancers;
  gateways.network_cloud = cloud->network;
  gateways.edge = cloud->edge;
  if (given.has_fallback.value_or(false)) {
    const object_key service_key{options.election.lease.ns, given.fallback_service};
    gateways.fallback = service_key;
    gateways.proxy = make_proxy_client(loop, options.api, service_key);
    gateways.mark_key =
        secret_text{fmt::format("{:x} {:x} {:x}", random_bits(), random_bits(), random_bits())};
  }
  if (given.takes_over)
    takeover::enable(options, gateways, takeover::purpose::run);
  add_gateway_api(options, std::move(gateways));
  return done{};
}

result<done> add_ec2_module(runtime_options& options, const http::event_loop& loop,
                            const config::settings& given) {
  if (!given.enables_ec2)
    return done{};
  const auto cloud =
      aws::make_client(loop, {process_environment, given.aws_endpoint, user_agent, options.meter});
  if (!cloud)
    return cloud.error();
  add_ec2(options, {*cloud, std::make_shared<pacer>(given.ec2_launch_rate), given.drift_interval});
  return done{};
}

result<int> run(event_loops& loops, runtime_options options, const kubernetes::access& how,
                const prometheus_metrics& recorded, const config::settings& given) {
  const auto log = options.log;
  const auto end = await_shutdown(options, loops.server);
  const auto threads = threads_for(given);
  const auto system = make_actor_system(threads);
  runtime replica{*system, options};
  const auto port = http::serve(loops.server, given.metrics_address, [&](const auto& request) {
    return answer_probe(request, replica, recorded);
  });
  console_server console;
  const auto opened = port ? console.open(replica, options, how, given)
                           : failure{fault::rejected, "metrics-address: " + port.error().message};
  if (opened) {
    log->write({.message = fmt::format(
                    "troupe {} started, with {} actor threads; probes and metrics on port {}",
                    TROUPE_VERSION, threads, *port)});
    end->is_due.acquire();
    log->write({.message = "stopping"});
  }

  console.sign_off();
  const auto stepped_down = std::make_shared<std::binary_semaphore>(0);
  replica.step_down([stepped_down] { stepped_down->release(); });
  stepped_down->acquire();
  loops.stop();
  if (!opened)
    return opened.error();
  return end->status.load();
}

} // namespace

result<int> start(const config::settings& given) {
  event_loops loops;
  const auto how = find_cluster(given);
  if (!how)
    return how.error();
  auto options = connect_to_cluster(loops, *how, given);
  if (!options)
    return options.error();
  const auto meter = std::make_shared<prometheus_metrics>();
  options->log = make_logger(given.least_logged, given.logs_json);
  options->meter = meter;
  for (const auto add_module : {add_gateway_module, add_ec2_module})
    if (const auto added = add_module(*options, loops.cloud, given); !added)
      return added.error();
  return run(loops, *options, *how, *meter, given);
}

} // namespace troupe::cli
