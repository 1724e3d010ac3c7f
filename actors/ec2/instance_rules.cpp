#include "actors/ec2/instance_rules.hpp"

namespace troupe::ec2 {
namespace {

/// `shutting-down` becomes `ShuttingDown`, and `InvalidAMIID.NotFound` loses its dot: a condition's
/// reason is one word.
std::string as_reason(const std::string& text) {
  std::string reason;
  bool starts_word = true;
  for (const unsigned char letter : text) {
    const bool fits = reason.empty() ? std::isalpha(letter) != 0 : std::isalnum(letter) != 0;
    if (fits)
      reason += static_cast<char>(starts_word ? std::toupper(letter) : letter);
    starts_word = !fits;
  }
  return reason.empty() ? "CloudError" : reason;
}

} // namespace

string_map tags_for(const string_map& own, const metadata& owner) {
  constexpr std::size_t longest_value = 256;
  auto tags = own;
  tags.erase(launch_tag);
  tags[owner_tag] = owner.uid;
  tags[object_tag] = to_string(owner.key).substr(0, longest_value);
  return tags;
}

bool belongs_to_another(const instance& seen, const metadata& owner) {
  const auto tag = seen.tags.find(owner_tag);
  return tag != seen.tags.end() && tag->second != owner.uid;
}

bool has_dormant_groups(const ec2_instance& subject) {
  return subject.record && subject.record->has_dormant_groups
         && subject.record->spec.security_groups == subject.spec.security_groups;
}

adjustment adjustment_for(const ec2_instance& subject, const instance& seen) {
  adjustment needed;
  const auto wanted = tags_for(subject.spec.tags, subject.meta);
  for (const auto& [key, value] : wanted)
    if (const auto present = seen.tags.find(key);
        present == seen.tags.end() || present->second != value)
      needed.tags_to_add[key] = value;
  needed.lacks_owner = needed.tags_to_add.erase(owner_tag) > 0;
  // Whether or not EC2 shows them, since it may not show yet that they were added.
  for (const auto& [key, value] : subject.record.value().spec.tags)
    if (!wanted.contains(key))
      needed.tags_to_remove.insert(key);
  if (subject.spec.security_groups != seen.security_groups && !has_dormant_groups(subject))
    needed.security_groups = subject.spec.security_groups;
  return needed;
}

readiness readiness_of(const instance& seen) {
  const bool is_running = seen.state == "running";
  const bool has_cause = !is_running && seen.state != "pending" && !seen.state_reason.empty();
  return {is_running ? truth::yes : truth::no,
          {as_reason(seen.state), "instance " + seen.id + " is " + seen.state
                                      + (has_cause ? ": " + seen.state_reason : "")}};
}

readiness readiness_after(const failure& why, truth status) {
  return {status, {as_reason(why.code), to_string(why)}};
}

ec2_status describing(ec2_status status, const instance& seen) {
  const bool is_same = status.instance_id == seen.id;
  return {.instance_id = seen.id,
          .state = seen.state,
          .public_ip = seen.public_ip,
          .private_ip = seen.private_ip,
          .public_dns = seen.public_dns,
          .private_dns = seen.private_dns,
          .launch_time =
              is_same && seen.launched_at.empty() ? status.launch_time : seen.launched_at,
          .conditions = std::move(status.conditions)};
}

bool is_transient(const failure& why) {
  return why.kind == fault::throttled || why.kind == fault::unreachable
         || may_have_taken_effect(why);
}

failure as_lasting(failure why) {
  why.kind = fault::rejected;
  return why;
}

} // namespace troupe::ec2
