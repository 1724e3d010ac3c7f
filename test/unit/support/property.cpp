#include "test/unit/support/property.hpp"

#include <rapidcheck.h>

namespace troupe::testing {

std::string counterexample(int runs, void (*property)()) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  const char* asked = std::getenv("PROPERTY_RUNS");
  if (asked != nullptr)
    runs = std::stoi(asked);
  const auto outcome = rc::detail::checkTestable(
      [property] { property(); }, rc::detail::TestMetadata{},
      rc::detail::TestParams{
          .seed = 20170115, .maxSuccess = runs, .disableShrinking = asked == nullptr});
  // The choices that led to a failure are bare numbers, so its description says more.
  if (outcome.is<rc::detail::FailureResult>())
    return outcome.get<rc::detail::FailureResult>().description;
  return outcome.is<rc::detail::SuccessResult>() ? "" : "the property could not be run";
}

void demand(bool is_met, const std::string& otherwise) {
  if (!is_met)
    throw std::runtime_error{otherwise};
}

int below(int bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound));
}

} // namespace troupe::testing
