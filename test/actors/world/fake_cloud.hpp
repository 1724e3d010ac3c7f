#pragma once

#include "messages/oci/limits.hpp"
#include "messages/ports/cloud.hpp"
#include "test/actors/world/network.hpp"

namespace troupe::test {

/// OCI's load balancers, of both kinds, in memory. Besides answering as OCI would, it notes each
/// write that a correct controller would never have sent.
class fake_cloud {
public:
  explicit fake_cloud(network& wire) : wire_(wire) {}

  /// Adds one that someone else made. Returns its id.
  std::string add(oci::configuration config = {}, balancer type = balancer::load_balancer);
  /// A change made in OCI's console.
  void tamper(const std::string& id, const std::function<void(oci::load_balancer&)>& change);

  const oci::load_balancer& at(const std::string& id) const { return machines_.at(id).state; }
  /// Those that are not deleted.
  std::vector<oci::load_balancer> live() const;

  /// The backends that a request for exactly this path reaches; none if it gets 502.
  std::set<std::string> serving(const std::string& id, int port, const std::string& path) const;
  /// The chain that a client is shown. Empty if the handshake fails.
  std::string presenting(const std::string& id, int port, const std::string& host) const;

  std::shared_ptr<oci::cloud> link_for(const std::string& replica,
                                       balancer type = balancer::load_balancer);

  oci::limits limits;
  /// By address.
  std::map<std::string, oci::reserved_ip> reserved_ips;
  duration write_time = 15s;
  /// How long a new load balancer is missing from lists.
  duration list_lag = 0s;
  /// Whether the work request for a write, or for a creation if it is null, is to fail.
  std::function<bool(const oci::write*)> dooms = [](const oci::write*) { return false; };
  /// A creation that has children gets 400.
  bool refuses_children = false;
  /// What becomes of a creation that has the token of an earlier one, and other children.
  enum class repeat : std::uint8_t { gets_first_answer, is_refused, makes_another };
  repeat changed_repeat = repeat::gets_first_answer;
  /// What the checks say of a backend that a set holds.
  std::function<std::string(const std::string& id, const oci::backend_id&)> health =
      [](const auto&, const auto&) { return std::string{oci::healthy}; };
  static inline const std::string subnet_block = "10.0.20.0/24";
  std::vector<std::string> violations;
  /// Moves whenever a load balancer changes.
  int revision = 0;

private:
  class link;

  struct machine {
    oci::load_balancer state;
    instant listed_from;
    std::vector<std::string> requests;
  };

  result<std::string> health_of(const std::string& id, const oci::backend_id& backend) const;
  result<oci::health_summary> summary_of(const std::string& id, const std::string& set_name) const;
  result<std::string> create(const oci::new_load_balancer& wanted, const std::string& token);
  result<std::string> apply(const std::string& id, const oci::write& change,
                            const std::string& etag, const std::string& token);
  std::string begin_work(const std::string& id, const std::string& token, duration time,
                         bool is_doomed, std::function<void(oci::load_balancer&)> conclude);
  bool is_busy(const machine& each) const;

  network& wire_;
  std::map<std::string, machine> machines_;
  std::map<std::string, oci::work_request> requests_;
  std::map<std::string, std::string> requests_by_token_;
  std::map<std::string, oci::configuration> children_by_token_;
};

} // namespace troupe::test
