#pragma once

// What the fallback proxy does with one request.

#include "actors/rules/explain/explanation.hpp"

namespace troupe::rules {

/// Of a query parameter that is sent twice, OCI tests every value and the proxy the first.
http_request::pairs first_of_each(const http_request::pairs& query);

/// Completes `told`, which has its listener and its winner. `winner` is null if no rule matches.
void answer_by_proxy(explanation& told, const table_entry* winner, const http_request& request,
                     const backend_supply& supply);

} // namespace troupe::rules
