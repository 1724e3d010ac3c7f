#include "actors/ec2/prior_search.hpp"

#include "actors/common/writes.hpp"
#include "actors/ec2/status_writer.hpp"

#include <fmt/core.h>

namespace troupe::ec2 {
namespace {

const std::string or_launch =
    "To launch another, set the annotation compute.cloud.com/launch-anyway to \"true\"";

bool has_ended(const instance& seen) {
  return seen.state == "terminated" || seen.state == "shutting-down";
}

/// Another cluster may be running the object that this one was copied from, so only someone who
/// has a say in the account can hand the instance over.
rejection owned_by_another(const instance& seen) {
  return {"OwnedByAnother", fmt::format("instance {} was launched for an object of this name with "
                                        "UID {}. To take it, remove its tag {}. {}",
                                        seen.id, seen.tags.at(owner_tag), owner_tag, or_launch)};
}

/// kubernetes-ec2-operator adds the finalizer, launches with no tag, and writes the ID minutes
/// later.
bool may_have_untagged_instance(const ec2_instance& subject) {
  return has_finalizer(subject.meta, finalizer) && !subject.record && subject.copied_token.empty();
}

} // namespace

task<result<prior_instance>> prior_search::look() {
  const auto subject = self_.subject<ec2_instance>();
  self_.step(step_kind::cloud, "look for an earlier instance");
  auto found = co_await cloud_.find_by_tag(subject->spec.region, object_tag,
                                           tags_for({}, subject->meta).at(object_tag));
  if (!found)
    co_return found.error();
  std::erase_if(*found, has_ended);
  for (const auto& each : *found)
    if (!belongs_to_another(each, subject->meta))
      co_return prior_instance{each};
  if (subject->launches_anyway || subject->record)
    co_return prior_instance{};
  if (!found->empty())
    co_return prior_instance{{}, owned_by_another(found->front())};
  if (may_have_untagged_instance(*subject))
    co_return prior_instance{
        {},
        {{"LaunchInDoubt", "another operator may have launched an instance for this object, and "
                           "tags none. If it has, put that instance's ID in status.instanceId. "
                               + or_launch}}};
  co_return co_await follow_copied_token();
}

/// The original's launch may not show yet. If it does, it has ended, or was for another name.
task<result<prior_instance>> prior_search::follow_copied_token() {
  const auto subject = self_.subject<ec2_instance>();
  searching_since_ = searching_since_.value_or(self_.now());
  if (subject->copied_token.empty() || self_.now() - *searching_since_ >= longest_lag)
    co_return prior_instance{};
  const auto found =
      co_await cloud_.find_by_tag(subject->spec.region, launch_tag, subject->copied_token);
  if (!found)
    co_return found.error();
  const auto name = tags_for({}, subject->meta).at(object_tag);
  const bool is_unrelated = std::ranges::any_of(*found, [&](const instance& each) {
    return has_ended(each) || find_or_empty(each.tags, object_tag) != name;
  });
  if (is_unrelated)
    co_return prior_instance{};
  co_return prior_instance{{},
                           {{"Pending", "this object was restored or copied, so Troupe gives EC2 5 "
                                        "minutes to show the original's instance. "
                                            + or_launch}}};
}

} // namespace troupe::ec2
