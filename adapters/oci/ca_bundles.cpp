#include "adapters/oci/ca_bundles.hpp"

namespace troupe::oci {
namespace {

/// The service has no work requests, so a bundle's own state stands for one.
const std::string awaiting_creation = "creation of ";
const std::string awaiting_deletion = "deletion of ";

/// After that many the load balancer is read without its bundles, so that its endpoints go on
/// being written.
constexpr int failed_lists_tolerated = 2;

struct stored_bundle {
  std::string id;
  std::string name;
  std::string state;
};

stored_bundle decode_bundle(json::view source) {
  return {source["id"].text(), source["name"].text(), source["lifecycleState"].text()};
}

std::set<std::string> ids_trusted_in(const configuration& config) {
  std::set<std::string> ids;
  for (const auto& [name, set] : config.backend_sets)
    if (set.tls)
      ids.insert(set.tls->authority_ids.begin(), set.tls->authority_ids.end());
  return ids;
}

void replace_authority(backend_set& set, const std::string& from, const std::string& to) {
  if (set.tls && set.tls->authority_ids.erase(from) > 0)
    set.tls->authority_ids.insert(to);
}

/// Trouble with this service must hold up only the bundle, and no other write.
failure as_refusal(failure why) {
  if (why.kind == fault::not_leader)
    return why;
  why.kind = fault::rejected;
  why.message += " (Troupe must reach the Certificates service, and may need `manage cabundles`)";
  return why;
}

} // namespace

ca_bundles::ca_bundles(std::shared_ptr<session> api)
    : api_(std::move(api)),
      collection_(api_->options().url_of(api_name::certificates).below({"caBundles"})) {}

task<result<load_balancer>> ca_bundles::add_to(load_balancer found) {
  auto& known = listings_[found.id];
  known.compartment_id = found.compartment_id;
  auto trusted = ids_trusted_in(found.config);
  // One that is in use cannot have been deleted, but another leader may have deleted any other.
  if (trusted != known.trusted_ids
      || !std::ranges::all_of(known.ids_by_name,
                              [&](const auto& each) { return trusted.contains(each.second); })) {
    const auto listed = co_await list(found.id);
    const bool is_forbidden =
        listed.failed_with(fault::not_found) || listed.failed_with(fault::denied);
    if (!listed && !is_forbidden && ++known.failures <= failed_lists_tolerated)
      co_return listed.error();
    known.trusted_ids = std::move(trusted);
    known.failures = 0;
  }
  for (const auto& [name, id] : known.ids_by_name) {
    found.config.certificates[name] = {name};
    for (auto& [set_name, set] : found.config.backend_sets)
      replace_authority(set, id, name);
  }
  co_return found;
}

void ca_bundles::restore_ids(const std::string& load_balancer_id, backend_set& set) const {
  for (const auto& [name, id] : find_or_empty(listings_, load_balancer_id).ids_by_name)
    replace_authority(set, name, id);
}

task<result<std::string>> ca_bundles::apply(std::string load_balancer_id, write change,
                                            write_guard guard) {
  const auto& bundle = std::get<certificate>(change.part);
  // The ETag is the load balancer's.
  guard.etag.clear();
  auto begun = change.action == write::verb::remove
                   ? co_await remove(load_balancer_id, bundle.name, std::move(guard))
                   : co_await create(load_balancer_id, bundle, std::move(guard));
  co_return begun ? begun : as_refusal(begun.error());
}

bool ca_bundles::is_work_request(const std::string& id) {
  return id.starts_with(awaiting_creation) || id.starts_with(awaiting_deletion);
}

task<result<work_request>> ca_bundles::fetch_work_request(std::string id) {
  using progress = work_request::progress;
  const bool is_deletion = id.starts_with(awaiting_deletion);
  const auto bundle_id = id.substr(id.rfind(' ') + 1);
  const auto found = co_await api_->fetch(collection_.below({bundle_id}), decode_bundle);
  if (!found && !(is_deletion && found.failed_with(fault::not_found)))
    co_return found.error();
  const auto state = found ? found->state : "DELETED";
  if (state == "FAILED") {
    for (auto& [load_balancer_id, known] : listings_)
      std::erase_if(known.ids_by_name, [&](const auto& each) { return each.second == bundle_id; });
    co_return work_request{id, {}, progress::failed, state, "the CA bundle is in state FAILED"};
  }
  co_return work_request{id,
                         {},
                         state == (is_deletion ? "DELETED" : "ACTIVE") ? progress::succeeded
                                                                       : progress::pending};
}

task<result<done>> ca_bundles::list(std::string load_balancer_id) {
  auto& known = listings_[load_balancer_id];
  const auto listed = co_await api_->fetch_pages(
      collection_, {{"compartmentId", known.compartment_id}}, decode_bundle, "items");
  if (!listed)
    co_return listed.error();
  known.ids_by_name.clear();
  const auto suffix = bundle_suffix_for(load_balancer_id);
  for (const auto& [id, name, state] : *listed)
    if (name.ends_with(suffix) && (state == "ACTIVE" || state == "CREATING"))
      known.ids_by_name[name.substr(0, name.size() - suffix.size())] = id;
  co_return done{};
}

/// An earlier leader may have made it, and not lived to use it.
task<result<std::string>> ca_bundles::create(std::string load_balancer_id, certificate bundle,
                                             write_guard guard) {
  if (const auto listed = co_await list(load_balancer_id); !listed)
    co_return listed.error();
  auto& known = listings_[load_balancer_id];
  if (!known.ids_by_name.contains(bundle.name)) {
    const auto body =
        fields_in_service(load_balancer_id, bundle).add("compartmentId", known.compartment_id);
    const auto answer =
        co_await api_->send_write(collection_, {"POST", {}, body.str()}, std::move(guard));
    const auto made = answer ? json::decode(answer->body, decode_bundle) : answer.error();
    if (!made)
      co_return made.error();
    known.ids_by_name[bundle.name] = made->id;
  }
  co_return awaiting_creation + known.ids_by_name.at(bundle.name);
}

task<result<std::string>> ca_bundles::remove(std::string load_balancer_id, std::string name,
                                             write_guard guard) {
  auto& known = listings_[load_balancer_id];
  const auto id = find_or_empty(known.ids_by_name, name);
  const auto answer =
      co_await api_->send_write(collection_, {"DELETE", {id}, {}}, std::move(guard));
  if (!answer && !answer.failed_with(fault::not_found))
    co_return answer.error();
  known.ids_by_name.erase(name);
  co_return awaiting_deletion + id;
}

} // namespace troupe::oci
