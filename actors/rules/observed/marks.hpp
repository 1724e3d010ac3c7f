#pragma once

// A listener's mark tells the fallback proxy which table a request is for: `OCID:PORT:SECRET`.
// A mark that came with the load balancer has a provisional id in place of the OCID.
//
// Two kinds are replaced, once every pod that OCI sends to believes the new one: those of format 1,
// which had no secret, and those with a provisional id where no Gateway has created the load
// balancer, since they may have been copied from another.

#include "actors/rules/observed/names.hpp"
#include "actors/rules/observed/supply.hpp"
#include "actors/rules/table/gateway_input.hpp"

namespace troupe::rules {

/// Stands for the OCID of a load balancer that is yet to be created. Each `attempt` has its own,
/// and so its own secrets.
std::string provisional_id(const std::string& attempt, balancer type);

class marks {
public:
  marks() = default;
  /// `serving` is not empty.
  marks(const std::vector<gateway_input>& serving, const oci::configuration& observed,
        const backend_supply& supply, const names& naming);

  /// What the port's listeners are to set.
  header_edit wanted_on(int port) const;

  /// The port of each that the proxy must believe, by its digest: those that OCI holds, and those
  /// that these ports are to have.
  std::map<std::string, int> to_believe(const std::set<int>& ports) const;

  bool has_format_1() const;

  /// Whether each listener that leads to the default set, be it ours or not, sets one.
  bool are_on_all_requests(const oci::configuration& observed, const names& naming) const;

  bool operator==(const marks&) const = default;

private:
  struct outgoing_mark {
    std::string text;
    /// It is time to replace it.
    bool is_due = false;

    bool operator==(const outgoing_mark&) const = default;
  };

  void add_held(const std::string& mark, const std::string& rule_set_name, const names& naming);
  std::string secret_mark(int port) const;

  std::string load_balancer_id_;
  bool has_creator_ = false;
  secret_text key_;
  std::map<int, std::set<std::string>> held_;
  std::map<int, outgoing_mark> outgoing_;
};

} // namespace troupe::rules
