#pragma once

// A listener's mark tells the fallback proxy which table a request is for: `OCID:PORT:SECRET`.
// Format 1 had no secret. Such a mark is replaced once every pod that OCI sends to believes the new
// one.

#include "actors/rules/observed/names.hpp"
#include "actors/rules/observed/supply.hpp"

namespace troupe::rules {

class marks {
public:
  marks() = default;
  marks(std::string load_balancer_id, const oci::configuration& observed,
        const backend_supply& supply, const names& naming);

  /// What the port's listeners are to set.
  header_edit wanted_on(int port) const;

  /// The port of each that the proxy must believe, by its digest: those that OCI holds, and those
  /// that these ports are to have.
  std::map<std::string, int> to_believe(const std::set<int>& ports) const;

  bool has_format_1() const { return !format_1_ports_.empty(); }

  /// Whether each listener that leads to the default set, be it ours or not, sets one.
  bool are_on_all_requests(const oci::configuration& observed, const names& naming) const;

  bool operator==(const marks&) const = default;

private:
  void add_held(const std::string& mark, const std::string& rule_set_name, const names& naming);
  std::string secret_mark(int port) const;

  std::string load_balancer_id_;
  secret_text key_;
  std::map<int, std::set<std::string>> held_;
  /// For each port that has a mark of format 1, whether it is time to replace it.
  std::map<int, bool> format_1_ports_;
};

} // namespace troupe::rules
