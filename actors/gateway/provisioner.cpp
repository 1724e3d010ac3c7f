#include "actors/gateway/provisioner.hpp"

#include "actors/common/reads.hpp"
#include "actors/common/writes.hpp"
#include "actors/load_balancer/work_requests.hpp"
#include "actors/rules/core/digest.hpp"
#include "actors/rules/observed/records.hpp"
#include "actors/rules/resolve/intents.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "actors/rules/status/gateway_status.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

using origin = load_balancer_claim::origin;

constexpr int most_failed_creations = 3;
constexpr int most_failures_with_children = 3;
/// How long a request that got no answer is given to show in OCI's list.
constexpr duration creation_grace = 5s;

std::vector<oci::load_balancer> created_for(std::vector<oci::load_balancer> listed,
                                            const std::string& gateway_uid) {
  return filtered(std::move(listed),
                  [&](const auto& each) { return rules::was_created_for(each, gateway_uid); });
}

/// Children are a sign that a load balancer has served, and so must be kept. Those that came with
/// one of an open attempt are no such sign, so they are left out. A routing policy never does.
void leave_out_first_children(std::vector<oci::load_balancer>& listed,
                              const load_balancer_record& record) {
  // An attempt with no inputs stands for a record that was lost.
  if (!record.creation.is_open || record.creation.inputs.empty())
    return;
  for (auto& each : listed)
    if (rules::was_created_for(each, record.gateway_uid) && each.config.policies.empty()
        && !contains(record.claims(), each.id, &load_balancer_claim::id))
      each.config = {};
}

std::optional<std::string> why_not_usable(const result<oci::reserved_ip>& found, bool is_private) {
  if (found.failed_with(fault::not_found) || found.failed_with(fault::rejected))
    return is_private ? "is not a reserved private IP of the first subnet that Troupe may read"
                      : "is not a reserved public IP that Troupe may read";
  if (found && found->is_in_use)
    return "is in use";
  return std::nullopt;
}

} // namespace

task<result<done>> save_record(context& self, std::optional<load_balancer_record> record) {
  const auto before = self.subject<gateway>();
  auto after = *before;
  set_finalizer(after.meta, gateway_finalizer, record.has_value());
  after.record = std::move(record);
  after.copied_record.reset();
  if (after.meta == before->meta && after.record == before->record)
    co_return done{};
  co_return co_await self.save(object_part::metadata, std::move(after));
}

bool provisioner::is_satisfied(const load_balancer_record& record,
                               const gateway_settings& settings) {
  return record.current && !record.creation.is_open
         && rules::is_asked_for(*record.current, settings);
}

task<result<done>> provisioner::obtain(gateway_settings settings, bool may_keep_aliases,
                                       oci::configuration children) {
  co_return co_await (!settings.load_balancer_id
                          ? create(rules::describe_new(settings, self_.subject<gateway>()->meta),
                                   std::move(children))
                      : record().creation.is_open
                          ? close_creation()
                          : adopt(*settings.load_balancer_id, may_keep_aliases));
}

/// The load balancer is recorded only once it has been seen, so that a mistyped id takes nothing
/// down.
task<result<done>> provisioner::adopt(std::string id, bool may_keep_aliases) {
  const auto here = co_await find_holder(self_, options_.naming);
  const auto sharers = co_await self_.select<gateway>(gateway::claiming(id));
  self_.step(step_kind::cloud, "read the load balancer to adopt");
  const auto found = co_await options_.cloud_for(balancer_of(id)).get(id);
  if (!found)
    co_return back_off(found.error());
  if (!found->is_serving() && (found->state != oci::lifecycle::failed || found->addresses.empty()))
    co_return back_off({fault::conflict, "load balancer " + id + " is not ACTIVE"});
  // With no tag, listeners that no Gateway here accounts for may be those of another cluster's
  // Troupe.
  const bool may_be_anothers =
      !here.holds(*found)
      && (here.is_tagged(*found)
          || (here.has_our_listeners(*found) && sharers.empty()
              && self_.subject<gateway>()->status.addresses != found->addresses));
  auto adopted = record();
  if (may_be_anothers && !rules::is_claiming(*self_.subject<gateway>(), adopted, id))
    co_return back_off(rules::held_elsewhere_failure(id, false));
  start_over();
  load_balancer_claim claim{id, origin::adopted};
  if (may_keep_aliases && adopted.original && adopted.original->id == id)
    claim.aliases = adopted.original->aliases;
  rules::make_current(adopted, claim, has_addresses());
  co_return co_await save(adopted);
}

task<result<done>> provisioner::create(oci::new_load_balancer description,
                                       oci::configuration children) {
  const auto here = co_await find_holder(self_, options_.naming);
  const auto inputs = fmt::format("{}-{}", self_.subject<gateway>()->meta.generation,
                                  rules::fingerprint(description));
  const auto creation = record().creation;
  // The request that may be under way had another body, and perhaps another compartment.
  if (creation.is_open && creation.inputs != inputs)
    co_return co_await close_creation();
  if (creation.inputs == inputs && creation.failures >= most_failed_creations) {
    error_ = failure{fault::rejected,
                     fmt::format("gave up after {} attempts; edit the Gateway or its config to try "
                                 "again. The last ended with {}",
                                 creation.failures, creation.last_failure)};
    retry_at_ = self_.now() + 24h;
    co_return done{};
  }

  auto listed = co_await list_live(description.type, description.compartment_id);
  if (!listed)
    co_return back_off(listed.error());
  const auto subject = self_.subject<gateway>();
  const auto made = created_for(*listed, subject->meta.uid);
  std::optional<oci::load_balancer> earlier;
  if (made.empty() && !creation.is_open)
    if (const auto* const found = rules::find_earlier(*listed, *subject, description, here))
      earlier = *found;
  // The whole compartment is too much for each new Gateway to hold until OCI has answered.
  *listed = std::vector<oci::load_balancer>{};
  if (earlier && !here.holds(*earlier) && !rules::is_claiming(*subject, record(), earlier->id))
    co_return back_off(rules::held_elsewhere_failure(earlier->id, true));
  // A failed work request does not say which part was to blame, so the next attempt is bare.
  if (!earlier && made.empty() && (creation.inputs != inputs || creation.failures == 0)) {
    // The Gateway's actor works them out only once it is told that they are needed.
    if (!std::exchange(needs_children_, true))
      co_return done{};
    description.children = std::move(children);
  }
  here.add_tag(description.tags, subject->meta.key);
  co_return co_await (earlier        ? take_back(*earlier, description.compartment_id)
                      : made.empty() ? reserve_and_request(description, inputs)
                                     : take_up(made, description.compartment_id, inputs));
}

task<result<done>> provisioner::take_back(oci::load_balancer earlier, std::string compartment_id) {
  start_over();
  self_.announce({false, "LoadBalancerRestored",
                  "load balancer " + earlier.id
                      + " was made for a Gateway of this name, and is this one's now"});
  auto taken = record();
  rules::make_current(taken, {earlier.id, origin::created}, has_addresses());
  taken.creation = {.compartment_id = std::move(compartment_id), .serial = taken.creation.serial};
  return save(taken);
}

/// Reserved addresses are checked after the look for the tag, since our own load balancer would
/// show as using them.
task<result<done>> provisioner::reserve_and_request(oci::new_load_balancer description,
                                                    std::string inputs) {
  const auto addresses = rules::addresses_asked_for(*self_.subject<gateway>());
  if (!addresses.empty())
    description.reserved_ip_ids.clear();
  for (const auto& address : addresses) {
    self_.step(step_kind::cloud, "look up the reserved address " + address);
    const auto found =
        co_await options_.cloud_for(description.type)
            .find_reserved_ip(address,
                              description.is_private ? description.subnet_ids.front() : "");
    if (const auto why = why_not_usable(found, description.is_private))
      co_return back_off({fault::rejected, address + " " + *why, rules::unusable_address});
    if (!found)
      co_return back_off(found.error());
    description.reserved_ip_ids.push_back(found->id);
  }
  co_return co_await request_creation(description, inputs);
}

task<result<done>> provisioner::request_creation(oci::new_load_balancer description,
                                                 std::string inputs) {
  auto opened = record();
  rules::set_inputs(opened.creation, inputs);
  opened.creation.compartment_id = description.compartment_id;
  opened.creation.type = description.type;
  const bool was_open = std::exchange(opened.creation.is_open, true);
  if (auto saved = co_await save(opened); !saved)
    co_return saved;

  self_.step(step_kind::cloud, "create the load balancer");
  const auto token = fmt::format("{}-{}-{}", opened.gateway_uid, opened.creation.serial,
                                 rules::digest(inputs, 12));
  auto& cloud = options_.cloud_for(description.type);
  const auto accepted = co_await cloud.create(description, {self_.permit(), token, {}});
  if (!accepted)
    co_return co_await after_failed_request(description, inputs, accepted.error(), was_open);
  const auto ended = co_await await_work_request(self_, cloud, *accepted);
  if (!ended)
    co_return back_off(ended.error());
  if (ended->state == oci::work_request::progress::failed)
    co_return co_await discard(ended->load_balancer_id, failure_of(*ended), inputs);

  std::vector<oci::load_balancer> made{{.id = ended->load_balancer_id}};
  if (was_open) {
    const auto listed = co_await find_by_tag(description.type, description.compartment_id);
    if (!listed)
      co_return back_off(listed.error());
    append(made, filtered(*listed, [&](const auto& each) {
             return each.id != ended->load_balancer_id
                    && !contains(opened.claims(), each.id, &load_balancer_claim::id);
           }));
  }
  co_return co_await take_up(made, description.compartment_id, inputs);
}

task<result<done>> provisioner::after_failed_request(oci::new_load_balancer description,
                                                     std::string inputs, failure why,
                                                     bool was_open) {
  if (!description.is_bare() && why.kind != fault::not_leader && why.kind != fault::throttled)
    ++failures_with_children_;
  // OCI answers 404 for a certificate that Troupe may not use.
  const bool is_refused = why.kind == fault::rejected || why.kind == fault::not_found;
  const bool goes_bare = !description.is_bare() && why.kind != fault::not_leader
                         && (is_refused || failures_with_children_ >= most_failures_with_children);
  if (const auto noted = goes_bare ? done{} : back_off(why); !noted)
    co_return noted;
  // The only request was refused, so there is nothing to look for later.
  if (!was_open && !may_have_taken_effect(why)) {
    auto closed = record();
    rules::close_attempt(closed.creation);
    if (auto saved = co_await save(closed); !saved)
      co_return saved;
  }
  if (!goes_bare)
    co_return done{};
  self_.log(log_level::warning,
            "cannot create the load balancer with its parts, so it is tried bare: "
                + to_string(why),
            why.request_id);
  description.children = {};
  co_return co_await request_creation(std::move(description), std::move(inputs));
}

/// Carries on with load balancers that exist, whoever asked for them.
task<result<done>> provisioner::take_up(std::vector<oci::load_balancer> made,
                                        std::string compartment_id, std::string inputs) {
  const auto active = std::ranges::max_element(
      made, {}, [](const auto& each) { return std::pair{each.is_serving(), each.has_children()}; });
  if (!active->is_serving()) {
    const auto history = co_await await_quiet(
        self_, options_.cloud_for(balancer_of(made.front().id)), made.front().id);
    if (!history)
      co_return back_off(history.error());
    const auto failed =
        std::ranges::find(*history, oci::work_request::progress::failed, &oci::work_request::state);
    if (failed == history->end() && made.front().state == oci::lifecycle::creating) {
      retry_at_ = self_.now() + 1s;
      co_return done{};
    }
    const failure unexplained{fault::rejected, "the load balancer is in state FAILED"};
    co_return co_await discard(
        made.front().id, failed == history->end() ? unexplained : failure_of(*failed), inputs);
  }

  start_over();
  self_.log(log_level::info, "load balancer " + active->id + " has been created");
  auto taken = record();
  for (const auto& each : made)
    rules::set_aside(taken, each);
  rules::make_current(taken, {active->id, origin::created}, has_addresses());
  taken.creation = {.compartment_id = compartment_id, .serial = taken.creation.serial + 1};
  co_return co_await save(taken);
}

task<result<done>> provisioner::discard(std::string id, failure why, std::string inputs) {
  auto failed = record();
  if (!id.empty())
    rules::make_former(failed, {id, origin::discarded});
  rules::set_inputs(failed.creation, inputs);
  rules::close_attempt(failed.creation);
  needs_children_ = false;
  ++failed.creation.failures;
  failed.creation.last_failure = to_string(why);
  std::ignore = back_off(why);
  co_return co_await save(failed);
}

task<result<done>> provisioner::close_creation() {
  auto closed = record();
  auto made = co_await find_by_tag(closed.creation.type, closed.creation.compartment_id);
  if (made && made->empty()) {
    self_.step(step_kind::wait, "give a lost request time to show");
    std::ignore = co_await self_.sleep(creation_grace);
    made = co_await find_by_tag(closed.creation.type, closed.creation.compartment_id);
  }
  if (!made)
    co_return back_off(made.error());

  start_over();
  for (const auto& each : *made)
    if (!closed.current || closed.current->id != each.id)
      rules::make_former(closed,
                         {each.id, each.state == oci::lifecycle::failed && !each.is_serving()
                                       ? origin::discarded
                                       : origin::created});
  rules::close_attempt(closed.creation);
  co_return co_await save(closed);
}

task<result<done>> provisioner::forget_if_gone(std::string id) {
  const auto made = co_await list_live(balancer_of(id), record().creation.compartment_id);
  if (!made)
    co_return back_off(made.error());
  if (contains(*made, id, &oci::load_balancer::id))
    co_return back_off(
        {fault::not_found, "load balancer " + id + " is listed, but cannot be read"});
  start_over();
  auto shortened = record();
  rules::give_up(shortened, id);
  co_return co_await save(shortened);
}

task<result<std::vector<oci::load_balancer>>> provisioner::find_by_tag(balancer type,
                                                                       std::string compartment_id) {
  const auto listed = co_await list_live(type, std::move(compartment_id));
  if (!listed)
    co_return listed.error();
  co_return created_for(*listed, self_.subject<gateway>()->meta.uid);
}

task<result<std::vector<oci::load_balancer>>> provisioner::list_live(balancer type,
                                                                     std::string compartment_id) {
  self_.step(step_kind::cloud, "look for the load balancer by its tag");
  auto listed = co_await options_.cloud_for(type).list(compartment_id);
  if (!listed)
    co_return listed;
  std::erase_if(*listed, [](const oci::load_balancer& each) {
    return each.state == oci::lifecycle::deleting || each.state == oci::lifecycle::deleted;
  });
  leave_out_first_children(*listed, record());
  co_return listed;
}

task<result<done>> provisioner::save(load_balancer_record changed) {
  claims_.accept(changed);
  return save_record(self_, std::move(changed));
}

void provisioner::start_over() {
  error_.reset();
  retry_at_ = {};
  pause_.reset();
  needs_children_ = false;
  failures_with_children_ = 0;
}

result<done> provisioner::back_off(const failure& why) {
  if (why.kind == fault::not_leader)
    return why;
  self_.log(log_level::warning, "cannot get a load balancer: " + to_string(why), why.request_id);
  error_ = why;
  retry_at_ = self_.now() + pause_.next(self_.random());
  return done{};
}

load_balancer_record provisioner::record() const {
  return self_.subject<gateway>()->record.value();
}

} // namespace troupe
