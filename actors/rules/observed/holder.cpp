#include "actors/rules/observed/holder.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/tags.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "actors/rules/status/gateway_status.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

constexpr std::size_t most_tags = 10;
/// A Gateway's name of this length, with a cluster's id, fits the 256 characters of a tag.
constexpr std::size_t longest_tagged_name = 200;

std::string suffix_for(const object_key& gateway_key) {
  const auto name = to_string(gateway_key);
  return "/" + (name.size() <= longest_tagged_name ? name : digest(name, 32));
}

} // namespace

bool was_created_for(const oci::load_balancer& candidate, const std::string& gateway_uid) {
  const auto tag = candidate.tags.find(owner_tag);
  return tag != candidate.tags.end() && tag->second == gateway_uid;
}

bool holder::holds(const oci::load_balancer& candidate) const {
  return cluster_id_.empty() || cluster_of(candidate) == cluster_id_;
}

bool holder::has_our_listeners(const oci::load_balancer& candidate) const {
  return std::ranges::any_of(candidate.config.listeners,
                             [&](const auto& each) { return naming_.is_ours(each.first); });
}

bool holder::was_made_for(const oci::load_balancer& candidate,
                          const object_key& gateway_key) const {
  if (!candidate.tags.contains(owner_tag))
    return false;
  const auto suffix = tag_of(candidate).substr(cluster_of(candidate).size());
  // Format 1 had no such tag, and left only the display name to go by.
  return is_tagged(candidate) ? suffix == suffix_for(gateway_key)
                              : candidate.display_name == display_name_for(gateway_key);
}

void holder::add_tag(string_map& tags, const object_key& gateway_key) const {
  if (!cluster_id_.empty() && (tags.contains(key_) || tags.size() < most_tags))
    tags[key_] = cluster_id_ + suffix_for(gateway_key);
}

string_map holder::tags_for(const oci::load_balancer& observed,
                            const std::vector<shared<gateway_intent>>& intents) const {
  auto tags = observed.tags;
  const auto suffix = tag_of(observed).substr(cluster_of(observed).size());
  bool is_in_use = false;
  for (const auto& intent : intents) {
    if (intent->wants != gateway_intent::action::serve)
      continue;
    is_in_use = true;
    if (was_created_for(observed, intent->source.uid)
        || was_made_for(observed, intent->gateway_key())) {
      tags[owner_tag] = intent->source.uid;
      add_tag(tags, intent->gateway_key());
      return tags;
    }
  }
  if (cluster_id_.empty())
    return tags;
  const auto is_ours = [&](const auto& each) { return naming_.is_ours(each.first); };
  if (is_in_use && (tags.contains(key_) || tags.size() < most_tags))
    tags[key_] = cluster_id_ + suffix;
  else if (suffix.empty() && std::ranges::none_of(observed.config.backend_sets, is_ours))
    tags.erase(key_);
  return tags;
}

std::string holder::cluster_of(const oci::load_balancer& candidate) const {
  const auto tag = tag_of(candidate);
  return tag.substr(0, tag.find('/'));
}

std::string holder::tag_of(const oci::load_balancer& candidate) const {
  return find_or_empty(candidate.tags, key_);
}

failure held_elsewhere_failure(const std::string& load_balancer_id, bool could_create) {
  return {
      fault::rejected,
      fmt::format(
          "load balancer {0} may be serving for another cluster, so Troupe writes nothing. To take "
          "it, set the annotation {1} to {0}; if it has that value already, remove it first{2}",
          load_balancer_id, claim_annotation,
          could_create ? ". To get another load balancer, set it to " + no_claim : ""),
      held_elsewhere};
}

} // namespace troupe::rules
