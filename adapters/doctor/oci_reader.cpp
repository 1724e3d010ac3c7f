#include "adapters/doctor/oci_reader.hpp"

namespace troupe::doctor {

oci_read load_balancers_in(const std::string& compartment_id, balancer type) {
  const string_map query{{"compartmentId", compartment_id}, {"limit", "1"}};
  return type == balancer::network
             ? oci_read{oci_service::network_load_balancer, {"networkLoadBalancers"}, query}
             : oci_read{oci_service::load_balancer, {"loadBalancers"}, query};
}

void oci_reader::prefetch_load_balancers(const std::set<std::string>& ids) {
  for (const auto& finish :
       map_to_vector(ids, [&](const std::string& id) { return start_load_balancer(id); }))
    std::ignore = finish();
}

void oci_reader::prefetch_health(const std::set<std::string>& ids) {
  for (const auto& finish :
       map_to_vector(ids, [&](const std::string& id) { return start_health(id, {}); }))
    std::ignore = finish();
}

result<oci::load_balancer> oci_reader::load_balancer(const std::string& id) {
  return start_load_balancer(id)();
}

result<std::vector<oci::load_balancer>>
oci_reader::load_balancers(const std::string& compartment_id, balancer type) {
  return remembered<std::vector<oci::load_balancer>>(
      url_of(load_balancers_in("", type)).below({compartment_id}),
      [&] { return cloud_of(type).list(compartment_id); });
}

result<oci::health_summary> oci_reader::health(const std::string& id,
                                               const std::string& backend_set) {
  return start_health(id, backend_set)();
}

result<oci::reserved_ip> oci_reader::reserved_ip(const std::string& address,
                                                 const std::string& subnet_id) {
  return http::wait_for(loop_, clouds_.load_balancers->find_reserved_ip(address, subnet_id));
}

std::function<result<oci::load_balancer>()> oci_reader::start_load_balancer(const std::string& id) {
  return started<oci::load_balancer>(url_of(load_balancers_in("", balancer_of(id))).below({id}),
                                     [&] { return cloud_of(balancer_of(id)).get(id); });
}

std::function<result<oci::health_summary>()>
oci_reader::start_health(const std::string& id, const std::string& backend_set) {
  return started<oci::health_summary>(
      url_of(load_balancers_in("", balancer_of(id))).below({id}, {{"backendSet", backend_set}}),
      [&] { return cloud_of(balancer_of(id)).get_health_summary(id, backend_set); });
}

http::url oci_reader::url_of(const oci_read& call) const {
  const auto& options = clouds_.api->options();
  const auto at = [&](const std::optional<http::url>& endpoint, const char* version) {
    return endpoint.value_or(options.endpoint).below({version});
  };
  switch (call.service) {
  case oci_service::load_balancer:
    return at(options.endpoint, "20170115");
  case oci_service::network_load_balancer:
    return at(options.network_endpoint, "20200501");
  case oci_service::identity:
    return at(options.identity_endpoint, "20160918");
  case oci_service::limits:
    return at(options.limits_endpoint, "20190729");
  case oci_service::waf:
    return at(options.waf_endpoint, "20210930");
  case oci_service::logging:
    return at(options.logging_endpoint, "20200531");
  case oci_service::certificates:
    return at(options.certificates_endpoint, "20210224");
  case oci_service::core:
    break;
  }
  return at(options.endpoint, "20160918");
}

oci::cloud& oci_reader::cloud_of(balancer type) const {
  return type == balancer::network ? *clouds_.network : *clouds_.load_balancers;
}

} // namespace troupe::doctor
