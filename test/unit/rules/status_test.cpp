#define CAF_SUITE status

#include "actors/rules/status/gateway_status.hpp"
#include "actors/rules/status/route_status.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"

namespace status_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using progress = route_outcome::progress;

const rules::observation first_look{1, "noon"};
const rules::observation later_look{1, "dusk"};
const condition foreign_condition{"example.com/Audited", truth::yes, "Done", "", 7, "dawn"};
const listener udp_listener{.name = "dns", .port = 53, .protocol = "UDP"};

/// Such as "True Accepted".
std::string verdict(const std::vector<condition>& conditions, const char* type) {
  const auto* found = rules::find_condition(conditions, type);
  if (found == nullptr)
    return "absent";
  return (found->status == truth::yes ? "True " : "False ") + found->reason;
}

std::string message(const std::vector<condition>& conditions, const char* type) {
  const auto* found = rules::find_condition(conditions, type);
  return found == nullptr ? "" : found->message;
}

gateway edge() {
  gateway subject;
  subject.meta = named("edge");
  subject.listeners = {http_listener("http")};
  subject.record = load_balancer_record{.current = {{"lb"}}};
  return subject;
}

gateway_status status_of(const gateway& subject, const rules::gateway_findings& found,
                         const rules::observation& seen) {
  return rules::status_of(subject, rules::merge_listeners(subject, {}), found, seen);
}

std::optional<rejection> rejection_of(const gateway& subject) {
  return rules::check_gateway(subject, rules::merge_listeners(subject, {}));
}

rules::gateway_findings live(std::map<listen_point, rejection> rejected_listeners = {}) {
  gateway_outcome outcome;
  outcome.addresses = {"192.0.2.1"};
  outcome.live_listeners = {{80, ""}};
  outcome.rejected_listeners = std::move(rejected_listeners);
  outcome.is_met = outcome.is_serving = true;
  return {.attached_routes = {{"http", 2}},
          .has_wanted_load_balancer = true,
          .outcome = share(outcome)};
}

http_route cart() {
  http_route subject;
  subject.meta = named("cart");
  subject.parents = {parent_named()};
  return subject;
}

rules::route_findings reaching(std::optional<progress> state) {
  route_outcome outcome;
  outcome.state = state.value_or(progress::pending);
  return {.on_oci = {.rules = {{}, {}}},
          .parents = {{.ref = parent_named(),
                       .parent = share(edge()),
                       .outcome = state ? share(outcome) : nullptr,
                       .controller_name = "ours"}}};
}

std::vector<condition> judged(const rules::route_findings& found) {
  return rules::status_of(cart(), found, is_our_entry, first_look).at(0).conditions;
}

} // namespace

CAF_TEST(a transition time moves only with the status) {
  std::vector<condition> conditions;
  rules::condition_editor{conditions, first_look}.set("Ready", truth::no, {"One", ""});
  rules::condition_editor{conditions, {2, "dusk"}}.set("Ready", truth::no, {"Two", ""});
  CAF_CHECK(conditions == std::vector<condition>{{"Ready", truth::no, "Two", "", 2, "noon"}});
  rules::condition_editor{conditions, {2, "night"}}.set_true_unless("Ready", std::nullopt, "");
  CAF_CHECK(conditions == std::vector<condition>{{"Ready", truth::yes, "Ready", "", 2, "night"}});
}

CAF_TEST(a message is cut to what the API server takes) {
  std::vector<condition> conditions;
  rules::condition_editor{conditions, first_look}.set(
      "Ready", truth::no, {"Long", "it starts " + std::string(40'000, 'x')});
  CHECK_EQUAL(message(conditions, "Ready"), "it starts ...");
}

CAF_TEST(a live Gateway has addresses and listeners and keeps foreign conditions) {
  auto subject = edge();
  subject.status = {.conditions = {foreign_condition}, .listeners = {{"removed"}}};
  const auto status = status_of(subject, live(), first_look);
  CHECK_EQUAL(status.addresses, strings{"192.0.2.1"});
  CAF_CHECK(status.conditions.at(0) == foreign_condition);
  CHECK_EQUAL(verdict(status.conditions, "Accepted"), "True Accepted");
  CHECK_EQUAL(verdict(status.conditions, "Programmed"), "True Programmed");
  CHECK_EQUAL(status.listeners.size(), 1U);
  const auto& listener = status.listeners.at(0);
  CHECK_EQUAL(listener.attached_routes, 2);
  CHECK_EQUAL(listener.supported_kinds.at(0).kind, "HTTPRoute");
  for (const auto* type : {"Accepted", "ResolvedRefs", "Programmed"})
    CHECK_EQUAL(verdict(listener.conditions, type), std::string{"True "} + type);
}

CAF_TEST(a restart leaves the status of a Gateway alone but a new generation is pending) {
  auto subject = edge();
  subject.status = status_of(subject, live(), first_look);
  auto no_progress = live();
  no_progress.outcome = nullptr;
  CAF_CHECK(status_of(subject, live(), later_look) == subject.status);
  CAF_CHECK(status_of(subject, no_progress, later_look) == subject.status);
  const auto edited = status_of(subject, no_progress, {2, "dusk"});
  CHECK_EQUAL(verdict(edited.conditions, "Programmed"), "False Pending");
  for (const auto& each : edited.conditions)
    CHECK_EQUAL(each.observed_generation, 2);
}

CAF_TEST(an OCI failure shows its code and message and request id) {
  const rules::gateway_findings found{
      .provisioning_error = failure{fault::rejected, "no quota", "LimitExceeded", "req-1"}};
  const auto status = status_of(edge(), found, first_look);
  CHECK_EQUAL(verdict(status.conditions, "Accepted"), "True Accepted");
  CHECK_EQUAL(verdict(status.conditions, "Programmed"), "False CloudError");
  CHECK_EQUAL(message(status.conditions, "Programmed"),
              "LimitExceeded: no quota (request id req-1)");
}

CAF_TEST(a Gateway is accepted while one listener is valid) {
  auto subject = edge();
  subject.listeners.push_back(udp_listener);
  subject.listeners.front().route_kinds = {{"example.com", "OddRoute"}};
  const auto partly = status_of(subject, live(), first_look);
  CHECK_EQUAL(verdict(partly.conditions, "Accepted"), "True ListenersNotValid");
  CHECK_EQUAL(verdict(partly.listeners.at(0).conditions, "ResolvedRefs"),
              "False InvalidRouteKinds");
  CHECK_EQUAL(verdict(partly.listeners.at(1).conditions, "Accepted"), "False UnsupportedProtocol");
  const auto wholly =
      status_of(subject, live({{{80, ""}, {"PortUnavailable", "taken"}}}), first_look);
  CHECK_EQUAL(verdict(wholly.listeners.at(0).conditions, "Accepted"), "False PortUnavailable");
  CHECK_EQUAL(verdict(wholly.conditions, "Accepted"), "False ListenersNotValid");
  CHECK_EQUAL(verdict(wholly.conditions, "Programmed"), "False Invalid");
}

CAF_TEST(what a Gateway asks for in vain is refused by name) {
  auto subject = edge();
  CAF_CHECK(!rejection_of(subject));
  subject.listeners = {udp_listener};
  CHECK_EQUAL(rejection_of(subject).value().reason, "ListenersNotValid");
  subject.unsupported_fields = {"spec.tls"};
  CHECK_CONTAINS(rejection_of(subject).value().message, "spec.tls");
  subject.addresses = {{"IPAddress", "", "Cluster"}};
  CHECK_CONTAINS(rejection_of(subject).value().message, "routability");
  subject.addresses = {{"Hostname", "a.io"}};
  CHECK_EQUAL(rejection_of(subject).value().reason, "UnsupportedAddress");
}

CAF_TEST(attachedRoutes counts each accepted route once) {
  const auto with_status = [](const std::vector<parent_ref>& parents, truth is_accepted) {
    auto subject = cart();
    subject.parents = parents;
    for (const auto& parent : parents)
      subject.status.push_back({parent, "ours", {{"Accepted", is_accepted}}});
    return share(subject);
  };
  const auto counts = rules::count_attached(
      edge().meta.key, edge().listeners,
      {with_status({parent_named(), parent_named("edge", "http")}, truth::yes),
       with_status({parent_named()}, truth::no), with_status({parent_named("other")}, truth::yes)},
      {});
  CAF_CHECK(counts == std::map<std::string, int>{{"http", 1}});
}

CAF_TEST(a route is Programmed only when it is serving) {
  const struct {
    std::optional<progress> state;
    const char *accepted, *programmed;
  } cases[] = {
      {{}, "True Accepted", "False Pending"},
      {progress::pending, "True Accepted", "False Pending"},
      {progress::serving, "True Accepted", "True Programmed"},
      {progress::no_endpoints, "True Accepted", "False NoReadyEndpoints"},
      {progress::suspended, "True Accepted", "False Suspended"},
      {progress::catching_up, "True Accepted", "False Pending"},
      {progress::turned_away, "False PortCarriesOtherKind", "False NotAccepted"},
      {progress::failed, "True Accepted", "False CloudError"},
      {progress::over_limit, "False LimitExceeded", "False NotAccepted"},
  };
  for (const auto& [state, accepted, programmed] : cases) {
    const auto conditions = judged(reaching(state));
    CHECK_EQUAL(verdict(conditions, "Accepted"), accepted);
    CHECK_EQUAL(verdict(conditions, "Programmed"), programmed);
    CHECK_EQUAL(verdict(conditions, "PartiallyInvalid"), "absent");

    auto subject = cart();
    subject.status = rules::status_of(subject, reaching(state), is_our_entry, first_look);
    const auto after_restart = rules::status_of(subject, reaching({}), is_our_entry, later_look);
    CAF_CHECK(rules::same_status(subject.status, after_restart));
  }
}

CAF_TEST(a rule that moves is shown where it was until it has arrived) {
  auto subject = cart();
  const auto shown_at = [&](progress state, const std::string& proxy_split) {
    auto found = reaching(state);
    auto outcome = *found.parents[0].outcome;
    outcome.proxy_split = proxy_split;
    found.parents[0].outcome = share(outcome);
    subject.status = rules::status_of(subject, found, is_our_entry, first_look);
    CHECK_EQUAL(verdict(subject.status.at(0).conditions, "Programmed"), "True Programmed");
    return verdict(subject.status.at(0).conditions, "oke-gateway-api.jenyay.io/Proxied");
  };
  CHECK_EQUAL(shown_at(progress::serving, ""), "absent");
  CHECK_EQUAL(shown_at(progress::catching_up, "on the proxy"), "absent");
  CHECK_EQUAL(shown_at(progress::serving, "on the proxy"), "True Fallback");
  CHECK_EQUAL(shown_at(progress::catching_up, ""), "True Fallback");
  CHECK_EQUAL(shown_at(progress::serving, ""), "absent");
}

CAF_TEST(a route with a broken backend is accepted but not resolved) {
  auto found = reaching(progress::serving);
  found.on_oci.broken_reference = {"BackendNotFound", ""};
  found.on_oci.lost_traffic = {cause::rule_gets_502};
  CHECK_EQUAL(verdict(judged(found), "Accepted"), "True Accepted");
  CHECK_EQUAL(verdict(judged(found), "ResolvedRefs"), "False BackendNotFound");
  CHECK_EQUAL(verdict(judged(found), "Programmed"), "False BackendNotResolved");
}

CAF_TEST(a route is partially invalid only while some rule is valid) {
  auto found = reaching(progress::serving);
  found.on_oci.unsupported = {{cause::unsupported_field, {"spec.rules[0].retry"}}};
  CHECK_EQUAL(verdict(judged(found), "PartiallyInvalid"), "True UnsupportedValue");
  CAF_CHECK(message(judged(found), "PartiallyInvalid").starts_with("Dropped Rule"));
  found.on_oci.unsupported.push_back({cause::unsupported_field, {"spec.rules[1].timeouts"}});
  CHECK_EQUAL(verdict(judged(found), "PartiallyInvalid"), "absent");
  CHECK_EQUAL(verdict(judged(found), "Accepted"), "False UnsupportedValue");
  CHECK_CONTAINS(message(judged(found), "Accepted"), "spec.rules[1].timeouts");
}

CAF_TEST(entries of other controllers stay and our stale ones go) {
  auto subject = cart();
  subject.status = {{parent_named(), "theirs", {foreign_condition}, "as read"},
                    {parent_named("former"), "ours"},
                    {parent_named(), "ours", {foreign_condition}, "as read"}};
  const auto entries =
      rules::status_of(subject, reaching(progress::serving), is_our_entry, first_look);
  CHECK_EQUAL(entries.size(), 2U);
  CHECK_EQUAL(entries.at(0).verbatim, "as read");
  CHECK_EQUAL(entries.at(0).conditions.size(), 1U);
  CHECK_EQUAL(entries.at(1).verbatim, "");
  CAF_CHECK(entries.at(1).conditions.at(0) == foreign_condition);
  CHECK_EQUAL(verdict(entries.at(1).conditions, "Accepted"), "True Accepted");
}

CAF_TEST(only a new problem or going live raises an Event) {
  const auto events = [](progress before, progress after) {
    strings reasons;
    for (const auto& each : rules::notices_between(
             rules::status_of(cart(), reaching(before), is_our_entry, first_look),
             rules::status_of(cart(), reaching(after), is_our_entry, later_look)))
      reasons.push_back((each.is_warning ? "Warning " : "Normal ") + each.reason);
    return reasons;
  };
  CHECK_EQUAL(events(progress::pending, progress::serving), strings{"Normal Programmed"});
  CHECK_EQUAL(events(progress::serving, progress::over_limit), strings{"Warning LimitExceeded"});
  CHECK_EQUAL(events(progress::serving, progress::pending), strings{});
  CHECK_EQUAL(events(progress::failed, progress::failed), strings{});
}

} // namespace status_suite
