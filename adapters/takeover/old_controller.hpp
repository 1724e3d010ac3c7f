#pragma once

#include "actors/common/gateway_options.hpp"
#include "adapters/takeover/purpose.hpp"

namespace troupe::takeover {

/// On a Gateway of one of the old classes.
inline const std::string taken_over_condition = "oke-gateway-api.jenyay.io/TakenOver";

extern const std::map<std::string, balancer> old_controller_names;

class old_controller final : public predecessor {
public:
  old_controller(gateway_options options, purpose why) : options_(std::move(options)), why_(why) {}

  bool is_its_name(const std::string& controller_name) const override;
  task<bool> still_holds(context& self, shared<gateway> subject) const override;
  task<outcome> take_over(context& self, takeover_input known) const override;
  task<std::optional<gateway_settings>> find_config(context& self, object_key key) const override;

  /// Names a workload of its that may still be writing. Empty if there is none.
  task<std::string> find_running(context& self) const;

private:
  task<outcome> adopt(context& self, takeover_input known) const;

  gateway_options options_;
  purpose why_;
};

/// Sets `taken_over_condition`: false if there is a hold. The other conditions are left alone,
/// since the old controller would put them back for as long as it runs.
task<result<done>> save_verdict(context& self, std::optional<rejection> hold);

} // namespace troupe::takeover
