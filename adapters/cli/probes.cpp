#include "adapters/cli/probes.hpp"

#include "actors/runtime/runtime_metrics.hpp"

#include <fmt/format.h>

namespace troupe::cli {
namespace {

constexpr metric build_info{metric::type::gauge, "troupe_build_info",
                            "1, with the version as a label."};

http::response plain(int status, std::string body) {
  return {status, {{"content-type", "text/plain; charset=utf-8"}}, std::move(body)};
}

http::response readiness(const runtime& replica) {
  const auto problems = replica.problems();
  return problems.empty() ? plain(200, "ok\n")
                          : plain(503, fmt::format("{}\n", fmt::join(problems, "\n")));
}

http::response scrape(const runtime& replica, const prometheus_metrics& recorded,
                      const metric_collector& collect_more) {
  prometheus_metrics present;
  present.record(build_info, {{"version", TROUPE_VERSION}}, 1);
  record_present_state(replica, std::chrono::system_clock::now(), present);
  if (collect_more)
    collect_more(present);
  return {200,
          {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}},
          present.render() + recorded.render()};
}

} // namespace

http::response answer_probe(const http::incoming_request& request, const runtime& replica,
                            const prometheus_metrics& recorded,
                            const metric_collector& collect_more) {
  if (request.method != "GET" && request.method != "HEAD")
    return {405, {{"allow", "GET, HEAD"}}, {}};
  // A restart would not bring back a lost API server, so that shows only in readiness.
  if (request.path == "/healthz")
    return plain(200, "ok\n");
  if (request.path == "/readyz")
    return readiness(replica);
  return request.path == "/metrics" ? scrape(replica, recorded, collect_more)
                                    : plain(404, "not found\n");
}

} // namespace troupe::cli
