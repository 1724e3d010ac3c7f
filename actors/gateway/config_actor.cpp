#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/rules/resolve/settings.hpp"

namespace troupe {
namespace {

task<outcome> reconcile_config(context& self) {
  const auto message = rules::check_settings(self.subject<gateway_config>()->settings);
  co_return co_await save_acceptance(self, *self.subject<gateway_config>(), message, "Invalid");
}

} // namespace

controller config_controller() {
  return controller_for<gateway_config>(reconcile_config);
}

} // namespace troupe
