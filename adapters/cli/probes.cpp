#include "adapters/cli/probes.hpp"

#include <fmt/format.h>

namespace troupe::cli {
namespace {

http::response plain(int status, std::string body) {
  return {status, {{"content-type", "text/plain; charset=utf-8"}}, std::move(body)};
}

} // namespace

http::response answer_probe(const http::incoming_request& request, const runtime& replica) {
  if (request.path == "/healthz")
    return plain(200, "ok\n");
  const auto problems = replica.problems();
  if (request.path == "/readyz")
    return problems.empty() ? plain(200, "ok\n")
                            : plain(503, fmt::format("{}\n", fmt::join(problems, "\n")));
  if (request.path == "/metrics")
    return plain(200, fmt::format("troupe_kubernetes_reachable {:d}\n", problems.empty()));
  return plain(404, "not found\n");
}

} // namespace troupe::cli
