#define CAF_SUITE overlap_index
#include "test/unit/support/checks.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/overlap_index.hpp"
#include "test/unit/support/property.hpp"

namespace overlap_index_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

struct table_row {
  std::string hostname;
  std::vector<rules::plain_test> paths;
  bool is_listed = true;
};

table_row any_row() {
  using enum match_type;
  table_row made{
      one_of({"", "*.test", "*.a.test", "a.test", "b.a.test", "b.test"}), {}, !one_in(5)};
  for (int count = 1 + below(2); count > 0; --count)
    made.paths.push_back({one_of<match_type>({exact, exact, starts_with, starts_with, ends_with}),
                          one_of({"/", "/a", "/a/", "/a/b", "/ab", "/b"})});
  return made;
}

void index_finds_what_trying_each_would() {
  std::vector<table_row> rows(12);
  std::ranges::generate(rows, any_row);
  const rules::overlap_index index{map_to_vector(rows, [](const table_row& each) {
    return rules::overlap_index::entry{each.hostname, &each.paths, each.is_listed};
  })};
  for (std::size_t own = 0; own < rows.size(); ++own) {
    std::set<std::size_t> found;
    index.any_of(own, [&](std::size_t other) {
      found.insert(other);
      return false;
    });
    for (std::size_t other = 0; other < rows.size(); ++other)
      demand(found.contains(other)
                 == (rows[other].is_listed
                     && rules::overlap(rows[own].hostname, rows[other].hostname)
                     && rules::overlap(rows[own].paths, rows[other].paths)),
             fmt::format("it is wrong about {} and {}", own, other));
  }
}

} // namespace

CAF_TEST(the index finds just the entries that overlap) {
  CHECK_EQUAL(counterexample(300, index_finds_what_trying_each_would), "");
}

} // namespace overlap_index_suite
