#pragma once

#include "actors/gateway/parameters.hpp"

namespace troupe {

/// Keeps a Gateway from a load balancer that someone has merely written into its annotation.
class claim_checker {
public:
  claim_checker(context& self, const gateway_options& options) : self_(self), options_(options) {}

  /// The record, less the claims that the Gateway is not entitled to. If it has to ask OCI, it
  /// fails on a standby.
  task<result<load_balancer_record>> check(load_balancer_record record, parameters given);

  /// For claims that this actor has made itself, until status has their seals.
  void accept(const load_balancer_record& record);

private:
  bool is_plainly_entitled(const load_balancer_claim& claim, const parameters& given) const;
  task<result<bool>> ask_oci(load_balancer_claim claim);

  context& self_;
  const gateway_options& options_;
  std::set<std::string> accepted_seals_;
  int reads_not_found_ = 0;
};

/// Why the Gateway's own config goes further than its class allows, if it does.
std::optional<std::string> check_overrides(const gateway& subject, const parameters& given);

} // namespace troupe
