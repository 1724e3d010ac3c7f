#include "actors/rules/route_status.hpp"

#include "actors/rules/attach.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

const std::string limit_reason = "LimitExceeded";
const std::string not_accepted_reason = "NotAccepted";
const std::string unresolved_reason = "BackendNotResolved";

std::string list_unsupported(const resolution& resolved) {
  return fmt::format("{}; where OCI can match such a rule, its requests get 502",
                     fmt::join(resolved.unsupported, "; "));
}

/// Judges one entry of `status.parents`.
class parent_judge {
public:
  parent_judge(const route& subject, const route_findings& found, const parent_findings& parent,
               condition_editor conditions)
      : resolved_(found.resolved),
        parent_(*parent.parent),
        outcome_(parent.outcome),
        attached_(attach({subject.meta.key.ns, found.namespace_labels, subject.hostnames},
                         parent.ref, parent_.meta.key.ns, parent_.listeners)),
        conditions_(std::move(conditions)) {}

  void judge() {
    const auto refusal = why_not_accepted();
    conditions_.judge("Accepted", refusal, "the route is attached");
    conditions_.judge("ResolvedRefs", resolved_.broken_reference, "all references are resolved");
    if (!refusal && !resolved_.unsupported.empty())
      conditions_.set("PartiallyInvalid", truth::yes,
                      {"UnsupportedValue", "Dropped Rule: " + list_unsupported(resolved_)});
    else
      conditions_.remove("PartiallyInvalid");

    if (refusal)
      conditions_.set("Programmed", truth::no, {not_accepted_reason, "the route is not accepted"});
    else if (resolved_.has_failing_backend)
      conditions_.set(
          "Programmed", truth::no,
          {unresolved_reason, "a rule's backend is not resolved, so its requests get 502"});
    else if (!last_verdict_stands())
      conditions_.judge("Programmed", why_not_programmed(),
                        "OCI has the rules and their backends" + caveat());
  }

private:
  std::optional<rejection> why_not_accepted() const {
    if (attached_.refusal)
      return attached_.refusal;
    if (resolved_.is_wholly_unsupported())
      return rejection{"UnsupportedValue", list_unsupported(resolved_)};
    if (outcome_ && outcome_->state == progress::over_limit)
      return rejection{limit_reason, outcome_->detail};
    const auto* before = conditions_.current("Accepted");
    if (is_awaiting_news() && before != nullptr && before->reason == limit_reason)
      return rejection{before->reason, before->message};
    return std::nullopt;
  }

  std::optional<rejection> why_not_programmed() const {
    if (!has_open_listener())
      return rejection{"Pending", "waiting for the Gateway's listener; see the Gateway's status"};
    switch (outcome_ ? outcome_->state : progress::pending) {
    case progress::serving:
      return std::nullopt;
    case progress::no_endpoints:
      return rejection{"NoReadyEndpoints", outcome_->detail};
    case progress::failed:
      return rejection{"CloudError", outcome_->detail};
    case progress::pending:
    case progress::over_limit:
      break;
    }
    if (outcome_ && !outcome_->detail.empty())
      return rejection{"FreeingSlot", outcome_->detail};
    return rejection{"Pending", "waiting for OCI"};
  }

  std::string caveat() const {
    return outcome_ && !outcome_->detail.empty() ? ", but " + outcome_->detail : "";
  }

  /// After a restart nothing is known of OCI for a moment. What status says of this generation
  /// then stands, so that a restart writes nothing.
  bool last_verdict_stands() const {
    const auto* before = conditions_.current("Programmed");
    return is_awaiting_news() && before != nullptr && before->reason != not_accepted_reason
           && before->reason != unresolved_reason;
  }

  bool is_awaiting_news() const { return !outcome_ && has_open_listener(); }

  bool has_open_listener() const {
    const auto is_open = [&](const listener* door) {
      const auto& statuses = parent_.status.listeners;
      const auto status = std::ranges::find(statuses, door->name, &listener_status::name);
      return status == statuses.end() || is_true(status->conditions, "Accepted");
    };
    return !parent_.meta.deleting && parent_.record && parent_.record->current
           && std::ranges::any_of(attached_.listeners, is_open);
  }

  const resolution& resolved_;
  const gateway& parent_;
  shared<route_outcome> outcome_;
  attachment attached_;
  condition_editor conditions_;
};

auto same_entry_as(const parent_ref& ref, const std::string& controller_name) {
  return [&](const parent_status& entry) {
    return entry.controller_name == controller_name && entry.parent == ref;
  };
}

} // namespace

std::vector<parent_status> status_of(const route& subject, const route_findings& found,
                                     const std::string& controller_name, const observation& seen) {
  auto entries = subject.status;
  std::erase_if(entries, [&](const parent_status& entry) {
    return entry.controller_name == controller_name
           && std::ranges::count(found.parents, entry.parent, &parent_findings::ref) == 0;
  });
  for (const auto& parent : found.parents) {
    auto entry = std::ranges::find_if(entries, same_entry_as(parent.ref, controller_name));
    if (entry == entries.end())
      entry = entries.insert(entry, {parent.ref, controller_name});
    entry->verbatim.clear();
    parent_judge{subject, found, parent, {entry->conditions, seen}}.judge();
  }
  return entries;
}

bool same_status(const std::vector<parent_status>& one, const std::vector<parent_status>& other) {
  const auto meaning = [](const parent_status& entry) {
    return std::tie(entry.parent, entry.controller_name, entry.conditions);
  };
  return std::ranges::equal(one, other, {}, meaning, meaning);
}

std::vector<notice> notices_between(const std::vector<parent_status>& before,
                                    const std::vector<parent_status>& after) {
  std::vector<notice> notices;
  for (const auto& entry : after) {
    const auto old =
        std::ranges::find_if(before, same_entry_as(entry.parent, entry.controller_name));
    for (auto& news : notices_between(
             old == before.end() ? std::vector<condition>{} : old->conditions, entry.conditions)) {
      // These two only point at another condition, which has an Event of its own.
      if (news.reason == not_accepted_reason || news.reason == unresolved_reason)
        continue;
      news.message = "Gateway " + entry.parent.key.name + ": " + news.message;
      notices.push_back(std::move(news));
    }
  }
  return notices;
}

} // namespace troupe::rules
