#pragma once

#include "actors/common/gateway_options.hpp"
#include "actors/gateway/claim_checker.hpp"

namespace troupe {

inline const std::string gateway_finalizer = "oke-gateway-api.jenyay.io/load-balancer";

/// Stores the record, with the finalizer that goes with it; or removes both. Writes nothing if the
/// Gateway is that way already.
task<result<done>> save_record(context& self, std::optional<load_balancer_record> record);

/// Gets a Gateway its load balancer, exactly once. Three things see to that: the Gateway records
/// where it is about to create one before it does; each attempt first looks there for the
/// Gateway's tag; and the retry token comes from the record, so a repeat by any replica is
/// harmless. A Gateway that is restored has another UID, so its load balancer is found by name.
///
/// The token does not depend on the children, which may change from one request to the next. Oracle
/// does not say what becomes of such a repeat, so after one it looks for a second, to delete it.
///
/// The calls return only failures to write the Gateway. OCI's are kept in `error`, for status.
class provisioner {
public:
  provisioner(context& self, const gateway_options& options, claim_checker& claims)
      : self_(self), options_(options), claims_(claims) {}

  static bool is_satisfied(const load_balancer_record& record, const gateway_settings& settings);

  /// Takes a step towards making the recorded load balancer the one that `settings` ask for.
  /// Only if it `may_keep_aliases` does a restored Gateway get the parts that its original took
  /// over. A load balancer that is created gets the `children`, if OCI takes them.
  task<result<done>> obtain(gateway_settings settings, bool may_keep_aliases,
                            oci::configuration children);

  /// The last step found no load balancer, so the next is to create one, and needs its children.
  bool needs_children() const { return needs_children_; }

  /// Records whatever an unfinished creation has made among the load balancers to leave.
  task<result<done>> close_creation();

  /// For a created load balancer that answers 404, which may only mean a lost permission: drops it
  /// from the record if its compartment can be listed, and no longer has it.
  task<result<done>> forget_if_gone(std::string id);

  const std::optional<failure>& error() const { return error_; }
  /// How long until OCI may be asked again. Events do not cut this short; `start_over` does.
  duration cooldown() const { return retry_at_ - self_.now(); }
  void start_over();

private:
  task<result<done>> adopt(std::string id, bool may_keep_aliases);
  task<result<done>> create(oci::new_load_balancer description, oci::configuration children);
  task<result<done>> reserve_and_request(oci::new_load_balancer description, std::string inputs);
  task<result<done>> request_creation(oci::new_load_balancer description, std::string inputs);
  task<result<done>> after_failed_request(oci::new_load_balancer description, std::string inputs,
                                          failure why, bool was_open);
  task<result<done>> take_up(std::vector<oci::load_balancer> made, std::string compartment_id,
                             std::string inputs);
  task<result<done>> discard(std::string id, failure why, std::string inputs);
  task<result<done>> take_back(oci::load_balancer earlier, std::string compartment_id);
  task<result<done>> save(load_balancer_record changed);
  task<result<std::vector<oci::load_balancer>>> list_live(balancer type,
                                                          std::string compartment_id);
  task<result<std::vector<oci::load_balancer>>> find_by_tag(balancer type,
                                                            std::string compartment_id);

  result<done> back_off(const failure& why);
  load_balancer_record record() const;
  bool has_addresses() const { return !self_.subject<gateway>()->status.addresses.empty(); }

  context& self_;
  const gateway_options& options_;
  claim_checker& claims_;
  std::optional<failure> error_;
  instant retry_at_;
  backoff pause_{1s, 30s};
  bool needs_children_ = false;
  int failures_with_children_ = 0;
};

} // namespace troupe
