#pragma once

// A rule's filters and backends, as the record that the router acts on.

#include "adapters/haproxy/records.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe::haproxy {

/// How a record refers to the upstream, whichever section serves it.
std::string id_of(const upstream& destination);

/// Adds the fields `request` and `response`.
lua_table& add_header_changes(lua_table& record, const filter_list& filters);

/// Those that it may send to.
std::vector<upstream> upstreams_of(const proxy_rule& rule);

/// A rule that cannot be expressed fails closed.
lua_table record_of(const proxy_rule& rule);

std::string without_trailing_slashes(std::string path);

} // namespace troupe::haproxy
