#pragma once

// Where the authorities of backend sets are stored. A bundle of the load balancer's own needs no
// further permission, so it comes first.

#include "actors/rules/compile/fill.hpp"

namespace troupe::rules {

/// Moves a set's bundle to the Certificates service if the set trusts others from there, since OCI
/// takes no mix; or if OCI seems to refuse an own bundle behind a listener with a certificate from
/// there. An own bundle that OCI has refused is sent with a certificate too, every other time.
void store_ca_bundles(oci::configuration& wanted, const oci::configuration& observed,
                      const refusals& refused, remarks_by_set& remarks);

} // namespace troupe::rules
