#include "adapters/kubernetes/replica_list.hpp"

#include "messages/kinds/lease.hpp"

namespace troupe::kubernetes {
namespace {

const std::string annotation_prefix = "replicas.oke-gateway-api.jenyay.io/";

constexpr duration default_interval = 10s;
/// Replicas start together, so a new one looks again sooner.
constexpr duration first_interval = 1s;
constexpr duration forgotten_after = 30s;
constexpr duration longest_release = 1s;

instant now() {
  return std::chrono::steady_clock::now();
}

/// A replica's name may be too long for an annotation's, so the unique end of its identity serves.
std::string annotation_of(const replica_facts& replica) {
  return annotation_prefix + replica.identity.substr(replica.identity.rfind('_') + 1);
}

std::string encode(const replica_facts& replica) {
  return json::object{}
      .add("identity", replica.identity)
      .add("version", replica.version)
      .add("startedAt", replica.started_at)
      .add("lastSeen", replica.last_seen)
      .add("ready", replica.is_ready)
      .str();
}

replica_facts decode(json::view entry) {
  return {entry["identity"].text(), entry["version"].text(), entry["startedAt"].text(),
          entry["lastSeen"].text(), entry["ready"].boolean()};
}

} // namespace

replica_list::replica_list(const http::event_loop& loop, const access& how,
                           http::renewing<identity>::fetch_function source, options given)
    : api_(loop, how, std::move(source)), options_(std::move(given)) {}

void replica_list::join() {
  std::ignore = run_on(api_.home(), keep_signing());
}

reply<done> replica_list::leave() {
  const promise<done> left;
  api_.home()->post([this, left] {
    has_left_ = true;
    api_.home()->post_after(longest_release, [left] { left.answer(done{}); });
    std::ignore = run_on(api_.home(), sign_off(left));
  });
  return left.get_reply();
}

task<result<done>> replica_list::sign_off(promise<done> left) {
  left.answer(co_await sign(nullptr));
  co_return done{};
}

std::vector<replica_facts> replica_list::members() const {
  const std::scoped_lock lock{mutex_};
  std::vector<replica_facts> present;
  for (const auto& [annotation, seen] : seen_)
    if (now() - seen.changed_at < forgotten_after)
      present.push_back(seen.facts);
  return present;
}

task<result<done>> replica_list::keep_signing() {
  bool was_failing = false;
  for (auto interval = first_interval; !has_left_;
       interval = std::min(2 * interval, default_interval)) {
    const auto signed_in = co_await sign(encode(options_.describe_self()));
    if (!std::exchange(was_failing, !signed_in) && !signed_in)
      options_.log->write({.level = log_level::info,
                           .message = "the console cannot list the other replicas: "
                                      + to_string(signed_in.error())});
    std::ignore = co_await sleep_on(*api_.home(), interval);
  }
  co_return done{};
}

task<result<done>> replica_list::sign(json::value own_entry) {
  std::map<std::string, json::value> annotations;
  for (const auto& [annotation, seen] : seen_)
    if (now() - seen.changed_at >= forgotten_after)
      annotations[annotation] = nullptr;
  annotations[annotation_of(options_.describe_self())] = std::move(own_entry);

  const auto& key = options_.lease;
  const auto leases =
      api_.server().below({"apis", "coordination.k8s.io", "v1", "namespaces", key.ns, "leases"});
  http::request write{
      .method = "PATCH",
      .address = leases.below({key.name}),
      .headers = {{"content-type", "application/merge-patch+json"}},
      .body =
          json::object{}
              .add("apiVersion", lease::type.api_version)
              .add("kind", lease::type.name)
              .add("metadata", json::object{}.add("name", key.name).add("annotations", annotations))
              .str(),
      .timeout = default_interval};
  auto answer = co_await api_.send(write);
  if (answer.failed_with(fault::not_found) && !has_left_) {
    write.method = "POST";
    write.address = leases;
    write.headers["content-type"] = "application/json";
    answer = co_await api_.send(write);
    // Another replica was first, and the next turn will find its Lease.
    if (answer.failed_with(fault::conflict))
      co_return done{};
  }
  if (!answer)
    co_return answer.error();
  co_return json::read(answer->body,
                       [this](json::view stored) { read(stored["metadata"]["annotations"]); });
}

void replica_list::read(json::view annotations) {
  std::map<std::string, observed_replica> present;
  for (const auto& [annotation, text] : annotations.text_map()) {
    const auto facts = json::decode(text, decode);
    if (!annotation.starts_with(annotation_prefix) || !facts)
      continue;
    const auto known = seen_.find(annotation);
    const bool is_same = known != seen_.end() && known->second.facts == *facts;
    present[annotation] = is_same ? known->second : observed_replica{*facts, now()};
  }
  const std::scoped_lock lock{mutex_};
  seen_ = std::move(present);
}

} // namespace troupe::kubernetes
