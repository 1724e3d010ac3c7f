#include "test/actors/simulation/seeds.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <iterator>

namespace troupe::test {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): there is one thread.
  return text == nullptr ? otherwise : std::stoull(text);
}

} // namespace

int count_failing_seeds(const std::function<run(std::uint64_t)>& simulation,
                        std::uint64_t default_count) {
  const auto first = from_environment("FIRST_SEED", 1);
  const auto seeds = from_environment("SEEDS", default_count);
  int failures = 0;
  for (auto seed = first; seed < first + seeds; ++seed) {
    const auto [message, log] = simulation(seed);
    if (seeds == 1)
      std::ranges::copy(log, std::ostream_iterator<std::string>{std::cerr, "\n"});
    if (message.empty())
      continue;
    ++failures;
    std::cerr << "seed " << seed << ": " << message
              << "\n  to replay it, run this test with SEEDS=1 FIRST_SEED=" << seed << '\n';
  }
  return failures;
}

} // namespace troupe::test
