#define CAF_SUITE name_resolver

#include "adapters/system/name_resolver.hpp"

#include "test/unit/support/checks.hpp"

namespace name_resolver_suite {

using namespace troupe;

CAF_TEST(an ExternalName leads neither to this pod nor to a link local address) {
  const std::set<std::string> own{"10.244.0.9"};
  for (const auto* address :
       {"127.0.0.1", "127.255.0.3", "0.0.0.0", "0.1.2.3", "169.254.169.254", "169.254.0.2",
        "224.0.0.1", "255.255.255.255", "10.244.0.9", "::1", "::ffff:127.0.0.1", "0x7f.1", ""})
    CAF_CHECK(!is_permitted_address(address, own));
  for (const auto* address : {"10.244.0.10", "192.0.2.1", "169.253.0.1", "128.0.0.1", "223.0.0.1"})
    CAF_CHECK(is_permitted_address(address, own));
}

} // namespace name_resolver_suite
