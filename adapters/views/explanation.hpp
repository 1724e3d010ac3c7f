#pragma once

// The question and the answer of `explain`, for the command line and the console alike.

#include "actors/rules/compile/desired_state.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/views/unattached_routes.hpp"

namespace troupe::views {

/// As the user typed it.
struct question {
  std::string url;
  std::string method;
  /// The request's headers, each as `Name: value`.
  std::vector<std::string> headers;
  /// `ns/name`, or a bare name if only one namespace has it.
  std::string gateway;
  /// The client's IP address, or empty.
  std::string client;
};

/// The request that curl would send for it.
result<rules::http_request> to_request(const question& asked);

result<rules::explanation> answer(const question& asked,
                                  const std::vector<rules::snapshot>& load_balancers,
                                  const std::vector<unattached_route>& unattached_routes = {});

json::object to_json(const rules::explanation& told);
std::string to_text(const rules::explanation& told);

} // namespace troupe::views
