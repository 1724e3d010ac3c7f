#include "actors/rules/observed/records.hpp"

#include "actors/rules/resolve/intents.hpp"
#include "actors/rules/status/gateway_status.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using origin = load_balancer_claim::origin;

/// Someone who deletes a Gateway under Retain, and applies it with other addresses or subnets,
/// wants a new load balancer: those are set only at creation.
bool is_as_described(const oci::load_balancer& earlier, const gateway& subject,
                     const oci::new_load_balancer& wanted) {
  const auto addresses = addresses_asked_for(subject);
  const auto has_address = [&](const auto& each) { return contains(earlier.addresses, each); };
  const auto has_reserved = [&](const auto& id) { return earlier.reserved_ip_ids.contains(id); };
  const auto is_wanted = [&](const auto& id) { return contains(wanted.subnet_ids, id); };
  return earlier.is_private == wanted.is_private
         && std::ranges::all_of(earlier.subnet_ids, is_wanted)
         && (addresses.empty() ? std::ranges::all_of(wanted.reserved_ip_ids, has_reserved)
                               : std::ranges::all_of(addresses, has_address));
}

} // namespace

load_balancer_record first_record(const gateway& subject, const std::string& controller_name) {
  load_balancer_record record{controller_name, subject.meta.uid};
  if (const auto& copied = subject.copied_record) {
    record.original = copied->current ? copied->current : copied->original;
    record.spent_claim = copied->spent_claim;
  }
  return record;
}

void make_former(load_balancer_record& record, const load_balancer_claim& claim) {
  drop_claim(record, claim.id);
  record.former.push_back(claim);
}

void make_current(load_balancer_record& record, load_balancer_claim claim, bool has_served) {
  if (record.original && record.original->id == claim.id)
    claim.edge = record.original->edge;
  // A Gateway may return to a load balancer before it has finished leaving it.
  for (const auto& old : record.claims())
    if (old.id == claim.id)
      std::tie(claim.aliases, claim.edge) = std::tie(old.aliases, old.edge);
  drop_claim(record, claim.id);
  if (const auto& old = record.current)
    record.former.push_back(
        {old->id, old->how == origin::created && record.retains ? origin::retained : old->how,
         old->traffic, old->aliases, has_served, old->edge});
  record.current = claim;
  record.original.reset();
}

void set_aside(load_balancer_record& record, const oci::load_balancer& spare) {
  const bool has_served = spare.is_serving() && !spare.config.listeners.empty();
  make_former(record, {.id = spare.id,
                       .how = has_served ? origin::created : origin::discarded,
                       .awaits_release = has_served});
}

void give_up(load_balancer_record& record, const std::string& load_balancer_id) {
  const auto claims = record.claims();
  drop_claim(record, load_balancer_id);
  if (const auto* lost = find_by(claims, load_balancer_id, &load_balancer_claim::id);
      lost != nullptr && !lost->edge.empty())
    make_former(record, {.id = lost->id, .how = origin::adopted, .edge = lost->edge});
}

void close_attempt(creation_record& creation) {
  creation.is_open = false;
  ++creation.serial;
}

void set_inputs(creation_record& creation, const std::string& inputs) {
  if (std::exchange(creation.inputs, inputs) == inputs)
    return;
  creation.failures = 0;
  creation.last_failure.clear();
}

const oci::load_balancer* find_earlier(const std::vector<oci::load_balancer>& listed,
                                       const gateway& subject, const oci::new_load_balancer& wanted,
                                       const holder& here) {
  const auto& original = subject.record.value().original;
  const auto claimed = subject.annotation(claim_annotation);
  const auto is_original = [&](const auto& each) { return original && original->id == each.id; };
  std::vector<const oci::load_balancer*> candidates;
  for (const auto& each : listed) {
    // One that is in service is the Gateway's though its config has changed since, unless that
    // would expose it.
    const bool is_in_service = (is_original(each) || here.has_our_listeners(each))
                               && (each.is_private || !wanted.is_private);
    if (each.is_serving() && here.was_made_for(each, subject.meta.key)
        && (here.holds(each) || claimed != no_claim)
        && (is_in_service || is_as_described(each, subject, wanted)))
      candidates.push_back(&each);
  }
  const auto best = std::ranges::max_element(candidates, {}, [&](const auto* each) {
    return std::tuple{each->id == claimed, here.holds(*each), is_original(*each),
                      here.has_our_listeners(*each)};
  });
  return best == candidates.end() ? nullptr : *best;
}

} // namespace troupe::rules
