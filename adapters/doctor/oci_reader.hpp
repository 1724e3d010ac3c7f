#pragma once

#include "adapters/http/blocking.hpp"
#include "adapters/oci/api_client.hpp"
#include "adapters/oci/session.hpp"
#include <any>
#include <typeindex>

namespace troupe::doctor {

struct oci_read {
  oci::api_name service = oci::api_name::core;
  std::vector<std::string> path;
  string_map query;
};

/// The call that lists a compartment's load balancers of one type.
oci_read load_balancers_in(const std::string& compartment_id, balancer type);

/// Only reads. Its calls block, and the same call is sent only once.
class oci_reader {
public:
  oci_reader(const http::event_loop& loop, oci::clouds clouds)
      : loop_(loop), clouds_(std::move(clouds)) {}

  template <class T>
  result<T> get(const oci_read& call, T (*decode)(json::view)) {
    const auto address = url_of(call).below(call.path, {call.query.begin(), call.query.end()});
    return remembered<T>(address,
                         [&] { return clouds_.api->run(clouds_.api->fetch(address, decode)); });
  }

  /// Every page of a list that is a bare array.
  template <class T>
  result<std::vector<T>> list(const oci_read& call, T (*decode)(json::view)) {
    const auto collection = url_of(call).below(call.path);
    return remembered<std::vector<T>>(
        collection.below({}, {call.query.begin(), call.query.end()}),
        [&] { return clouds_.api->run(clouds_.api->fetch_pages(collection, call.query, decode)); });
  }

  /// Whether OCI answers the call at all.
  result<done> try_reading(const oci_read& call) {
    return get(call, +[](json::view) { return done{}; });
  }

  /// These two read all at once what would otherwise be asked for in turn.
  void prefetch_load_balancers(const std::set<std::string>& ids);
  void prefetch_health(const std::set<std::string>& ids);

  result<oci::load_balancer> load_balancer(const std::string& id);
  result<std::vector<oci::load_balancer>> load_balancers(const std::string& compartment_id,
                                                         balancer type);
  /// With no `backend_set`, the health of the load balancer's sets.
  result<oci::health_summary> health(const std::string& id, const std::string& backend_set = {});

  /// The one call here that is a POST, though it changes nothing. With no subnet the address is
  /// public.
  result<oci::reserved_ip> reserved_ip(const std::string& address, const std::string& subnet_id);

private:
  http::url url_of(const oci_read& call) const;
  oci::cloud& cloud_of(balancer type) const;

  /// Starts a call unless it has been made. The function that it returns waits for the answer.
  template <class T>
  std::function<result<T>()> started(const http::url& address, auto send) {
    auto& known = answers_[{address.authority + address.target, typeid(T)}];
    if (const auto* const why = find_or_null(unreachable_, address.authority);
        why != nullptr && !known.has_value())
      known = result<T>{*why};
    if (known.has_value())
      return [&known] { return std::any_cast<result<T>>(known); };
    return [this, &known, host = address.authority, pending = send()] {
      auto answer = http::wait_for(loop_, pending);
      if (answer.failed_with(fault::unreachable) || answer.failed_with(fault::timed_out))
        unreachable_.emplace(host, answer.error());
      known = answer;
      return answer;
    };
  }

  template <class T>
  result<T> remembered(const http::url& address, auto send) {
    return started<T>(address, send)();
  }

  std::function<result<oci::load_balancer>()> start_load_balancer(const std::string& id);
  std::function<result<oci::health_summary>()> start_health(const std::string& id,
                                                            const std::string& backend_set);

  const http::event_loop& loop_;
  oci::clouds clouds_;
  std::map<std::pair<std::string, std::type_index>, std::any> answers_;
  /// The hosts that have not answered, so that nobody waits for one twice.
  std::map<std::string, failure> unreachable_;
};

} // namespace troupe::doctor
