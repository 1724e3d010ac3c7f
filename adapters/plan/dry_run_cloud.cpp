#include "adapters/plan/dry_run_cloud.hpp"

#include "actors/rules/core/reachability.hpp"
#include "actors/rules/diff/forecast.hpp"
#include "messages/proxy/grant.hpp"

#include <algorithm>

namespace troupe::plan {
namespace {

/// No time passes in a dry run, so a plan that waited for OCI to finish would show no writes at
/// all.
void skip_wait(oci::load_balancer& found) {
  if (found.state == oci::lifecycle::creating || found.state == oci::lifecycle::updating)
    found.state = oci::lifecycle::active;
}

} // namespace

cloud_reader empty_cloud() {
  return {[](const std::string& id) { return oci::load_balancer{.id = id}; },
          [](const std::string&) { return std::vector<oci::load_balancer>{}; },
          [](const std::string&, const std::string&) {
            return oci::reserved_ip{"ocid1.publicip.unknown"};
          }};
}

template <class T>
result<T> dry_run_cloud::checked(result<T> read) {
  if (!read && !read.failed_with(fault::not_found))
    failed_read_ = read.error();
  return read;
}

void dry_run_cloud::absorb(const dry_run_cloud& other) {
  copies_.insert(other.copies_.begin(), other.copies_.end());
  append(writes_, other.writes_);
  if (!failed_read_)
    failed_read_ = other.failed_read_;
}

reply<oci::load_balancer> dry_run_cloud::get(std::string id) {
  if (!copies_.contains(id)) {
    const auto found = failed_read_ ? *failed_read_ : checked(real_.get(id));
    if (!found)
      return {found};
    copies_[id] = {found->config, *found};
    skip_wait(copies_[id].now);
  }
  return {copies_.at(id).now};
}

reply<std::vector<oci::load_balancer>> dry_run_cloud::list(std::string compartment_id) {
  auto listed = failed_read_ ? *failed_read_ : checked(real_.list(compartment_id));
  if (listed)
    std::ranges::for_each(*listed, skip_wait);
  return {std::move(listed)};
}

reply<oci::reserved_ip> dry_run_cloud::find_reserved_ip(std::string address,
                                                        std::string subnet_id) {
  return {failed_read_ ? *failed_read_ : checked(real_.find_reserved_ip(address, subnet_id))};
}

reply<std::string> dry_run_cloud::get_health(std::string /*id*/, oci::backend_id /*backend*/) {
  return {failure{fault::not_found, "nothing is checked in a dry run"}};
}

reply<oci::health_summary> dry_run_cloud::get_health_summary(std::string id,
                                                             std::string backend_set) {
  return {oci::health_summary{
      .total = rules::backends_in(copies_.at(id).now.config, backend_set).size()}};
}

// Nothing that a plan shows depends on them.
reply<std::set<std::string>> dry_run_cloud::get_subnet_blocks(std::string /*subnet_id*/) {
  return {std::set{any_source}};
}

// A work request is done as soon as it is made, so the load balancer's id serves as its own.

reply<std::string> dry_run_cloud::create(oci::new_load_balancer wanted,
                                         oci::write_guard /*guard*/) {
  const bool is_network = wanted.type == balancer::network;
  const auto id =
      (is_network ? "new-networkloadbalancer-" : "new-load-balancer-") + std::to_string(++created_);
  copies_[id].now = {
      .id = id,
      .tags = wanted.tags,
      .config = {.shape = is_network ? std::nullopt : std::optional{wanted.shape},
                 .groups = wanted.groups,
                 .addressing = wanted.has_ipv6 ? std::optional{oci::ip_mode{true}} : std::nullopt},
      .subnet_ids = {wanted.subnet_ids.begin(), wanted.subnet_ids.end()},
      .compartment_id = wanted.compartment_id};
  oci::for_each_child_kind(
      [&](auto children) { copies_[id].now.config.*children = wanted.children.*children; });
  writes_.push_back({id, std::move(wanted)});
  return {id};
}

reply<std::string> dry_run_cloud::apply(std::string id, oci::write change,
                                        oci::write_guard /*guard*/) {
  auto& changed = copies_.at(id).now;
  rules::apply(change, changed.config);
  if (const auto* tags = std::get_if<oci::free_form_tags>(&change.part))
    changed.tags = tags->values;
  if (std::holds_alternative<oci::whole_load_balancer>(change.part))
    changed.state = oci::lifecycle::deleted;
  writes_.push_back({id, std::move(change)});
  return {id};
}

reply<oci::work_request> dry_run_cloud::get_work_request(std::string id) {
  return {oci::work_request{id, id, oci::work_request::progress::succeeded}};
}

reply<std::vector<oci::work_request>>
dry_run_cloud::list_work_requests(std::string /*load_balancer_id*/) {
  return {std::vector<oci::work_request>{}};
}

} // namespace troupe::plan
