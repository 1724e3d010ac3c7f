#include "adapters/takeover/old_manifests.hpp"

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/system/text.hpp"
#include "adapters/takeover/old_objects.hpp"

namespace troupe::takeover {

manifests::kind_table manifest_kinds() {
  const auto spec = manifests::record({manifests::required("loadBalancerId", manifests::text())});
  return {
      {.group = old_group,
       .name = "GatewayConfig",
       .versions = {"v1"},
       .check = manifests::object_with(manifests::dns_name(), {manifests::required("spec", spec)}),
       .alias = old_config::type.name}};
}

void set_aside_old_configs(manifests::reading& input) {
  const auto is_old = [](const manifests::manifest& each) { return each.group == old_group; };
  for (const auto& each : filtered(input.objects, is_old))
    input.omissions.push_back(
        {.message = "it is oke-gateway-api's, and is read only with --take-over",
         .object = "GatewayConfig " + to_string(each.key),
         .origin = printable(each.origin)});
  std::erase_if(input.objects, is_old);
}

} // namespace troupe::takeover
