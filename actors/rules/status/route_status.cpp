#include "actors/rules/status/route_status.hpp"

#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/status/listener_status.hpp"
#include "actors/rules/status/reasons.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// One message for both waits saves each new route a write of its status.
const rejection waiting_for_checks{"Pending",
                                   "waiting for OCI, and for a first health check of the backends"};

using progress = route_outcome::progress;

const std::string proxied_condition = "oke-gateway-api.jenyay.io/Proxied";
const std::string limit_reason = "LimitExceeded";

std::string list_unsupported(const lowered_route& lowered, bool is_stream, bool has_fallback) {
  // A fault of the whole route is that of each rule, and is told once.
  auto faults = lowered.unsupported;
  faults.erase(std::unique(faults.begin(), faults.end()), faults.end());
  const auto fields = describe(reason{cause::several, {}, faults});
  if (is_stream)
    return fields + ", so its traffic is dropped";
  if (has_fallback)
    return fields + "; such a rule's requests get 500"
           + (lowered.has_untested_match ? ", but a match that the proxy cannot test takes none, "
                                           "so a broader rule may get those"
                                         : "");
  const bool has_dropped_matches = std::ranges::any_of(
      lowered.rules, [](const auto& rule) { return !rule.dropped_matches.empty(); });
  return fields + "; where OCI can match such a rule, its requests get 502"
         + (has_dropped_matches
                ? "; where it cannot, so do any like them that another route would get, unless "
                  "those are all that one of its rules takes, or the policy is full"
                : "");
}

attachment attachment_of(const route& subject, const route_findings& found,
                         const parent_findings& parent) {
  if (!parent.is_set_allowed)
    return {{},
            {{"NoMatchingParent", "the ListenerSet's Gateway does not allow it; see its status"}}};
  return attach({subject.id(), *found.namespace_labels, subject.hostnames}, parent.ref,
                parent.parent->meta.key,
                parent.set ? parent.set->listeners : parent.parent->listeners);
}

/// Judges one entry of `status.parents`.
class parent_status_writer {
public:
  parent_status_writer(const route& subject, const route_findings& found,
                       const parent_findings& parent, condition_editor conditions)
      : is_stream_(subject.traits().is_stream()),
        has_fallback_(parent.has_fallback),
        lowered_(has_fallback_ ? found.with_proxy : found.on_oci),
        parent_(*parent.parent),
        outcome_(parent.outcome),
        statuses_(parent.set ? parent.set->status.listeners : parent_.status.listeners),
        attached_(attachment_of(subject, found, parent)),
        conditions_(std::move(conditions)) {}

  void judge() {
    const auto rejected = why_not_accepted();
    conditions_.set_true_unless("Accepted", rejected, "the route is attached");
    conditions_.set_true_unless("ResolvedRefs", lowered_.broken_reference,
                                "all references are resolved");
    if (!rejected && !lowered_.unsupported.empty())
      conditions_.set("PartiallyInvalid", truth::yes,
                      {"UnsupportedValue",
                       "Dropped Rule: " + list_unsupported(lowered_, is_stream_, has_fallback_)});
    else
      conditions_.remove("PartiallyInvalid");

    if (rejected)
      conditions_.set("Programmed", truth::no, {not_accepted_reason, "the route is not accepted"});
    else if (lowered_.lost_traffic)
      conditions_.set("Programmed", truth::no,
                      {unresolved_reason, describe(lowered_.lost_traffic)});
    else if (!last_verdict_stands())
      conditions_.set_true_unless("Programmed", why_not_programmed(),
                                  (is_split() ? "OCI and the fallback proxy have" : "OCI has")
                                      + std::string{" the rules and their backends"} + caveat()
                                      + advice());
    assess_split();
    const auto risk = outcome_ ? outcome_->rollout_risk : "";
    set_warning(rollouts_condition,
                risk.empty() ? std::nullopt
                             : std::optional{rejection{"RolloutsFailRequests", risk}},
                rejected.has_value());
    set_warning(unconfirmed_condition, outcome_ ? outcome_->unconfirmed.copy() : std::nullopt,
                rejected.has_value());
  }

private:
  bool is_split() const { return outcome_ && !outcome_->proxy_split.empty(); }

  /// A rule that is moving is still served where it was, so the condition waits for it to arrive.
  void assess_split() {
    if (outcome_ && last_verdict_stands())
      return;
    if (is_split())
      conditions_.set(proxied_condition, truth::yes, {"Fallback", outcome_->proxy_split});
    else if (!is_awaiting_outcome() || conditions_.current(proxied_condition) == nullptr)
      conditions_.remove(proxied_condition);
  }

  void set_warning(const std::string& type, const std::optional<rejection>& warning,
                   bool is_rejected) {
    if (warning && !is_rejected)
      conditions_.set(type, truth::yes, *warning);
    else if (is_rejected || !is_awaiting_outcome())
      conditions_.remove(type);
  }

  std::optional<rejection> why_not_accepted() const {
    if (attached_.rejected)
      return attached_.rejected;
    if (lowered_.is_wholly_unsupported())
      return rejection{"UnsupportedValue", list_unsupported(lowered_, is_stream_, has_fallback_)};
    if (outcome_ && outcome_->state == progress::over_limit)
      return rejection{limit_reason, outcome_->detail};
    if (outcome_ && outcome_->state == progress::turned_away)
      return rejection{turned_away_reason, outcome_->detail};
    const auto* before = conditions_.current("Accepted");
    if (is_awaiting_outcome() && before != nullptr
        && (before->reason == limit_reason || before->reason == turned_away_reason))
      return rejection{before->reason, before->message};
    return std::nullopt;
  }

  std::optional<rejection> why_not_programmed() const {
    if (!has_open_listener() && !is_parent_on_its_way())
      return rejection{"Pending", "waiting for the Gateway's listener; see the Gateway's status"};
    switch (outcome_ ? outcome_->state : progress::pending) {
    case progress::serving:
      return std::nullopt;
    case progress::no_endpoints:
      return rejection{"NoReadyEndpoints", outcome_->detail};
    case progress::failed:
      return rejection{"CloudError", outcome_->detail};
    case progress::suspended:
      return rejection{"Suspended", outcome_->detail};
    case progress::unhealthy:
      return rejection{"BackendsUnhealthy", outcome_->detail};
    case progress::no_proxy:
      return rejection{proxy_unavailable, outcome_->detail};
    case progress::catching_up:
      return outcome_->detail.empty() ? waiting_for_checks : rejection{"Pending", outcome_->detail};
    case progress::pending:
    case progress::over_limit:
    case progress::turned_away:
      break;
    }
    if (outcome_ && !outcome_->detail.empty())
      return rejection{"FreeingSlot", outcome_->detail};
    return waiting_for_checks;
  }

  std::string caveat() const {
    return outcome_ && !outcome_->detail.empty() ? ", but " + outcome_->detail : "";
  }

  /// OCI keeps an idle connection to a backend for 300 s, and answers 502 if that closes it just as
  /// a request is sent.
  std::string advice() const {
    return outcome_ && outcome_->has_direct_rules
               ? "; Pods that OCI sends to must keep idle connections open for 310 s"
               : "";
  }

  /// After a restart nothing is known of OCI for a moment. What status says of this generation
  /// then stands, so that a restart writes nothing. Nor does a pod that comes or goes.
  bool last_verdict_stands() const {
    const auto* before = conditions_.current("Programmed");
    if (outcome_ && outcome_->state == progress::catching_up)
      return before != nullptr && before->status == truth::yes;
    return is_awaiting_outcome() && before != nullptr && before->reason != not_accepted_reason
           && before->reason != unresolved_reason;
  }

  bool is_awaiting_outcome() const { return !outcome_ && has_open_listener(); }

  /// The Gateway has no load balancer yet, and nothing is wrong. Saying so would cost a write for
  /// each route.
  bool is_parent_on_its_way() const {
    return !parent_.meta.deleting && !(parent_.record && parent_.record->current)
           && std::ranges::none_of(parent_.status.conditions, is_problem);
  }

  bool has_open_listener() const {
    const auto is_open = [&](const listener* listener) {
      const auto status = std::ranges::find(statuses_, listener->name, &listener_status::name);
      return status == statuses_.end() || is_usable(*status);
    };
    return !parent_.meta.deleting && parent_.record && parent_.record->current
           && std::ranges::any_of(attached_.listeners, is_open);
  }

  bool is_stream_;
  bool has_fallback_;
  const lowered_route& lowered_;
  const gateway& parent_;
  shared<route_outcome> outcome_;
  const std::vector<listener_status>& statuses_;
  attachment attached_;
  condition_editor conditions_;
};

} // namespace

std::vector<parent_status> status_of(const route& subject, const route_findings& found,
                                     const entry_filter& is_ours, const observation& seen) {
  const auto wanted = map_to_vector(found.parents, [](const auto& parent) {
    return parent_status{parent.ref, parent.controller_name};
  });
  return with_entries_for(
      subject.status, wanted, is_ours, [&](std::size_t index, parent_status& entry) {
        parent_status_writer{subject, found, found.parents[index], {entry.conditions, seen}}
            .judge();
      });
}

} // namespace troupe::rules
