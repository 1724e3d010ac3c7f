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
  const auto describe_port = [](const explained_backend& each) {
    return fmt::format("port {} of Service {}", each.target.port, to_string(each.target.service));
  };
  return join(map_to_vector(backends, describe_port), " or ");
}

} // namespace troupe::rules
