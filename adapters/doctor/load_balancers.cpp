#include "adapters/doctor/load_balancers.hpp"

namespace troupe::doctor {

report check_load_balancers(const tenancy& in) {
  findings found{"load-balancers"};
  const auto ids = load_balancer_ids(in.sites);
  in.cloud.prefetch_load_balancers(ids);
  for (const auto& place : in.sites) {
    const auto id = place.load_balancer_id();
    if (id.empty())
      continue;
    const auto named = fmt::format("load balancer {} of {}", id, place.name);
    const auto read = in.cloud.load_balancer(id);
    const grant needed{iam_verb::manage, resource_type_of(balancer_of(id)), "ITS_COMPARTMENT_OCID"};
    if (!read)
      note_unseen(found, in, named, read.error(),
                  load_balancers_in(first_compartment(in.sites), balancer_of(id)),
                  "Check loadBalancerId, and the region. If both are right, add this statement:\n"
                      + statement_for(needed, in.who));
    else if (!place.subject && !read->is_serving())
      found.fail(named + " is " + oci::name_of(read->state),
                 "Name one that is ACTIVE in loadBalancerId.");
  }
  return found.or_pass(ids.empty() ? "there is none yet"
                                   : "found " + counted(ids.size(), "load balancer"));
}

} // namespace troupe::doctor
