#include "actors/rules/explain/rule_notes.hpp"

#include "messages/base/collections.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

std::string note_on(const retry_policy& retry) {
  if (retry.attempts == 0)
    return "The rule turns retries off, even when the proxy cannot connect.";
  auto note =
      fmt::format("The rule retries {} when the proxy cannot connect{}{}, first after {} ms.",
                  retry.attempts == 1 ? "once" : fmt::format("up to {} times", retry.attempts),
                  retry.codes.empty() ? "" : " or the backend answers ", join(retry.codes, " or "),
                  retry.backoff_ms);
  if (retry.attempt_timeout_ms > 0)
    note += fmt::format(" Each attempt may take {} ms.", retry.attempt_timeout_ms);
  return note;
}

std::string note_on(const proxy_mirror& mirror) {
  const auto& target = mirror.destination.target;
  return fmt::format("Port {} of Service {} gets a copy of {:g}% of the rule's requests, unless "
                     "the body is over {} KiB.",
                     target.port, to_string(target.service),
                     100.0 * mirror.share.numerator / mirror.share.denominator,
                     proxy_mirror::largest_body / 1024);
}

std::string note_on(const session_persistence& session) {
  const auto& timeout = session.absolute_timeout_ms;
  return fmt::format("The {} {} keeps a client with one pod of each backend{}.",
                     session.uses_header ? "header" : "cookie", session.name,
                     timeout ? fmt::format(", for {} ms", *timeout) : "");
}

} // namespace

std::vector<std::string> notes_on(const proxy_rule& rule) {
  std::vector<std::string> notes;
  for (const auto& each : rule.backends)
    if (each.destination && each.destination->is_external)
      notes.push_back(fmt::format("Service {} has type ExternalName, so it has no endpoints. The "
                                  "proxy looks up its addresses.",
                                  to_string(each.destination->target.service)));
  if (rule.retry)
    notes.push_back(note_on(*rule.retry));
  if (rule.session)
    notes.push_back(note_on(*rule.session));
  for (const auto& mirror : rule.mirrors)
    notes.push_back(note_on(mirror));
  return notes;
}

} // namespace troupe::rules
