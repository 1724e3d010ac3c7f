#pragma once

// The backend sections of HAProxy's configuration. None can be added without a reload, so a worker
// starts with spare ones, which upstreams take and give back.
//
// Sections come in pairs with the same servers. The first shares connections, and gets the requests
// that can be sent again if the backend has just closed one. The second gives each request a new
// connection. Streams use only the first.

#include "adapters/haproxy/backends.hpp"

#include <array>

namespace troupe::haproxy {

std::array<std::string, 2> section_names(std::size_t pair);

/// What the sections with that profile inherit.
std::string defaults_for(const profile& settings);

/// `settings` is null for a spare pair.
std::string sections_for(std::size_t pair, const profile& inherited, const backend* settings,
                         const string_map& servers);

/// How many spare pairs a worker starts with, given how many of each profile are in use.
std::map<profile, std::size_t> spare_pairs(const std::map<profile, std::size_t>& in_use);

} // namespace troupe::haproxy
