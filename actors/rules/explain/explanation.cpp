#include "actors/rules/explain/explanation.hpp"

#include <fmt/format.h>

namespace troupe::rules {

std::string explanation::describe_winner() const {
  return fmt::format("Rule {} of route {}", winner->rule, to_string(winner->route.key));
}

std::string explanation::describe_miss(const http_request& request) const {
  return listener.empty()
             ? fmt::format("No listener on port {} takes the host {}", request.port, request.host)
             : fmt::format("No rule of listener {} matches", listener);
}

std::string explanation::describe_backends() const {
  std::vector<std::string> targets;
  targets.reserve(backends.size());
  for (const auto& each : backends)
    targets.push_back(
        fmt::format("port {} of Service {}", each.target.port, to_string(each.target.service)));
  return fmt::to_string(fmt::join(targets, " or "));
}

} // namespace troupe::rules
