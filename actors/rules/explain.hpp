#pragma once

// explain: what becomes of one request.

#include "actors/rules/candidates.hpp"
#include "actors/rules/goal.hpp"

namespace troupe::rules {

struct explained_backend {
  service_port target;
  int weight = 1;
  std::string backend_set;
  std::size_t endpoints = 0;
};

struct explained_redirect {
  int status = 0;
  std::string location;
};

struct explanation {
  std::string verdict;
  /// Each of these is empty if the request does not get that far.
  std::string gateway;
  std::string load_balancer;
  std::string listener;
  std::optional<candidate> winner;
  std::vector<explained_backend> backends;
  std::vector<candidate> candidates;
  std::vector<std::string> notes;
  std::optional<explained_redirect> redirection;
  std::set<header_edit> header_edits;
};

/// Without `gateway`, it goes by the request's address, port and host, and fails if that leaves
/// several that would serve it.
result<explanation> explain(const std::vector<snapshot>& load_balancers,
                            const http_request& request, const std::optional<object_key>& gateway);

} // namespace troupe::rules
