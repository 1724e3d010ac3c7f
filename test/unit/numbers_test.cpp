#define CAF_SUITE numbers

#include "messages/base/numbers.hpp"
#include "test/unit/support/checks.hpp"

namespace numbers_suite {

using namespace troupe;

CAF_TEST(only a whole text that fits is a number) {
  CAF_CHECK(parse_number<std::uint16_t>("65535") == 65'535);
  CAF_CHECK(parse_number<int>("ff", 16) == 255);
  for (const auto* text : {"", "65536", "-1", "+1", " 80", "80 ", "80s", "0x50"})
    CAF_CHECK(!parse_number<std::uint16_t>(text));
}

} // namespace numbers_suite
