#include "actors/gateway/claim_checker.hpp"

#include "actors/rules/observed/holder.hpp"
#include "actors/rules/resolve/intents.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

/// OCI's 404 may also mean a permission that is missing for a moment.
constexpr int not_found_tolerated = 5;

} // namespace

task<result<load_balancer_record>> claim_checker::check(load_balancer_record record,
                                                        parameters given) {
  for (const auto& claim : record.claims()) {
    if (is_plainly_entitled(claim, given))
      continue;
    const auto is_entitled = co_await ask_oci(claim);
    if (!is_entitled)
      co_return is_entitled.error();
    if (!*is_entitled) {
      self_.announce({true, "ClaimDropped",
                      "the annotation names load balancer " + claim.id
                          + ", which Troupe did not give this Gateway"});
      rules::drop_claim(record, claim.id);
    }
  }
  accept(record);
  co_return record;
}

void claim_checker::accept(const load_balancer_record& record) {
  for (const auto& claim : record.claims())
    accepted_seals_.insert(rules::seal_of(*self_.subject<gateway>(), claim));
}

bool claim_checker::is_plainly_entitled(const load_balancer_claim& claim,
                                        const parameters& given) const {
  const auto subject = self_.subject<gateway>();
  const auto seal = rules::seal_of(*subject, claim);
  const bool is_the_classes = !given.message && given.overrides.field.empty()
                              && given.settings.load_balancer_id == claim.id
                              && claim.aliases == name_aliases{};
  return given.is_unrestricted || is_the_classes || accepted_seals_.contains(seal)
         || rules::has_seal(*subject, seal)
         || (rules::predates_seals(*subject) && rules::is_named_in_status(*subject, claim.id));
}

task<result<bool>> claim_checker::ask_oci(load_balancer_claim claim) {
  if (self_.term() == 0)
    co_return not_leader();
  const auto subject = self_.subject<gateway>();
  self_.step(step_kind::cloud, "read the load balancer that the annotation names");
  const auto found = co_await options_.cloud_for(balancer_of(claim.id)).get(claim.id);
  if (found.failed_with(fault::not_found) && ++reads_not_found_ > not_found_tolerated)
    co_return false;
  if (!found)
    co_return failure{fault::unavailable,
                      "cannot read load balancer " + claim.id + ": " + to_string(found.error())};
  const bool has_had_its_address = rules::predates_seals(*subject)
                                   && contains(found->addresses, subject->status.addresses.front());
  co_return has_had_its_address
      || (rules::was_created_for(*found, subject->meta.uid) && claim.aliases == name_aliases{});
}

std::optional<std::string> check_overrides(const gateway& subject, const parameters& given) {
  if (given.is_unrestricted || given.overrides.field.empty()
      || rules::has_seal(subject, rules::seal_of(subject, given.overrides)))
    return std::nullopt;
  const auto current = subject.record.value_or(load_balancer_record{}).current;
  if (rules::predates_seals(subject) && current && rules::is_asked_for(*current, given.settings))
    return std::nullopt;
  return fmt::format(
      "its config sets {}, which needs allowOverrides: true in the config of GatewayClass {}",
      given.overrides.field, subject.class_name);
}

} // namespace troupe
