#include "adapters/doctor/oci_reader.hpp"

namespace troupe::doctor {

oci_read load_balancers_in(const std::string& compartment_id, balancer type) {
  const string_map query{{"compartmentId", compartment_id}, {"limit", "1"}};
  return type == balancer::network
             ? oci_read{oci::api_name::network_load_balancer, {"networkLoadBalancers"}, query}
             : oci_read{oci::api_name::load_balancer, {"loadBalancers"}, query};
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
  return clouds_.api->options().url_of(call.service);
}

oci::cloud& oci_reader::cloud_of(balancer type) const {
  return type == balancer::network ? *clouds_.network : *clouds_.load_balancers;
}

} // namespace troupe::doctor
