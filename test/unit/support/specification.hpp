#pragma once

// The Gateway API, read plainly: one request at a time, with no table.

#include "test/unit/support/scenario.hpp"

namespace troupe::testing {

/// How well a hostname fits a host: below 0 for not at all, and exact above every wildcard.
int fit(const std::string& hostname, const std::string& host);
bool accepts(const route_match& match, const web_request& request);

/// All that may become of a request, in words: each pod or status that it may meet, and what is
/// done to it on the way.
struct reception {
  void add_pods(const std::set<oci::backend>& pods, bool uses_tls);
  void add_redirect(const redirect& target, int listener_port);
  /// These two add nothing unless a pod has been added.
  void add_edit(const header_edit& edit);
  void add_filters(const filter_list& filters, int port);

  bool reaches_a_pod() const;
  std::string text() const;
  bool operator==(const reception&) const = default;

  std::set<std::string> facts;
};

/// Holds what OCI is to be given against what a scenario's objects ask for. It excuses only what
/// status reports: a refused listener is absent, and a refused route or rule, or a suspended one,
/// fails closed. Each check throws if it fails.
class specification {
public:
  specification(const scenario& cluster, const simulation& model);

  /// With limits to spare, every refusal must have a cause in the objects themselves.
  void check_rejections() const;
  void check(int port, const web_request& request) const;
  /// For a load balancer that serves nothing yet, and has no proxy.
  void check_no_newer_route_gains(int port, const web_request& request) const;

  /// With the fallback proxy nothing is excused, but that a port may leave out the routes of a kind
  /// that status says it turns away. So there are two, which are mostly the same.
  std::array<reception, 2> answers_to(int port, const web_request& request) const;

private:
  struct owned_listener {
    object_key gateway_key;
    listener spec;
    bool is_rejected = false;
  };

  struct winner {
    const route* owner = nullptr;
    std::size_t index = 0;
  };

  /// Which matches compete for a request. Each includes those before it.
  enum class counting : std::uint8_t { admitted, rejected, untestable };

  const listener* listener_for(int port, const std::string& host, object_key& gateway_key) const;
  bool is_rejected(const route& subject, int port) const;
  bool is_over_limit(const winner& rule, int port) const;
  bool is_reported(const std::string& words) const;
  bool is_suspended(const winner& rule, int port) const;
  bool resembles_untestable_match(const object_key& gateway_key, const listener& listener,
                                  const web_request& request) const;
  winner rule_for(const object_key& gateway_key, const listener& listener,
                  const web_request& request, counting counted = counting::admitted) const;
  reception answer_of(const winner& rule, int port) const;
  void check_rule(const winner& rule, int port, const treatment& given) const;
  std::set<std::string> pods_in(const std::string& set_name) const;

  const scenario& cluster_;
  const simulation& model_;
  rules::placement placed_;
  oci::configuration config_;
  std::vector<owned_listener> listeners_;
};

} // namespace troupe::testing
