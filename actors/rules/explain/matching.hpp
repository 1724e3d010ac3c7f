#pragma once

// Whether a request meets a match, as OCI would judge the compiled condition, or the fallback proxy
// what OCI cannot test.

#include "actors/rules/core/http_request.hpp"
#include "messages/route/match.hpp"

#include <optional>
#include <string>
#include <vector>

namespace troupe::rules {

std::string without_port(const std::string& host);

bool has_grpc_content(const http_request& request);

bool takes_host(const std::string& hostname, const http_request& request);

/// The first of a route's hostnames that the request has. For a route with none, the empty one.
std::optional<std::string> hostname_met(const std::vector<std::string>& hostnames,
                                        const http_request& request);

/// One line for each test that the request fails. A pattern that is not valid is not tried.
std::vector<std::string> mismatches(const std::string& hostname, const route_match& match,
                                    const http_request& request);

/// A match in words, such as `host shop.example.com, path prefix /cart, header x-beta: 1`.
std::string describe(const std::string& hostname, const route_match& match);

} // namespace troupe::rules
