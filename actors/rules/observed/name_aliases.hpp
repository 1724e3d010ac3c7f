#pragma once

// What Troupe has taken over keeps its old name in OCI, which cannot rename anything. It is renamed
// on the way in and out instead, so that all the other rules see only names of Troupe's own.

#include "messages/kinds/load_balancer_record.hpp"
#include "messages/oci/write.hpp"

namespace troupe::rules {

oci::configuration with_our_names(oci::configuration stored, const name_aliases& aliases);

oci::write with_stored_names(oci::write change, const name_aliases& aliases);

} // namespace troupe::rules
