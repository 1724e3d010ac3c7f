// The values that actors share, and the ways to tell what has changed in them.

#define CAF_SUITE sharing
#include "test/unit/support/checks.hpp"

#include "messages/base/copy_on_write.hpp"
#include "messages/base/differences.hpp"
#include "messages/base/object_set.hpp"
#include "test/unit/support/property.hpp"

#include <thread>

namespace sharing_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using objects_by_key = std::map<object_key, shared<object>>;

void edit_at_random(object_set& objects, objects_by_key& model) {
  for (int count = below(12); count > 0; --count) {
    object fresh;
    fresh.meta.key = {one_of({"a", "a-b", ""}), std::to_string(below(12))};
    if (one_in(3)) {
      objects.erase(fresh.meta.key);
      model.erase(fresh.meta.key);
    } else {
      objects.put(model[fresh.meta.key] = share(fresh));
    }
  }
}

void object_sets_are_like_maps() {
  object_set objects;
  objects_by_key model;
  edit_at_random(objects, model);
  const auto earlier = objects;
  const auto earlier_model = model;
  edit_at_random(objects, model);
  demand(std::ranges::equal(objects, model | std::views::values), "it holds other objects");

  std::vector<object_key> changed;
  objects.for_each_change_since(
      earlier, [&](const shared<object>& before, const shared<object>& after) {
        const auto& key = changed.emplace_back((after ? after : before)->meta.key);
        demand(before == find_or_empty(earlier_model, key) && after == objects.find(key),
               "it gives the wrong versions");
      });
  demand(changed == differing_keys(earlier_model, model), "it gives the wrong keys");
}

void only_in_finds_what_a_search_would() {
  std::vector<shared<int>> before;
  for (int count = below(10); count > 0; --count)
    before.push_back(share(count));
  auto after = filtered(before, [](const auto& /*each*/) { return !one_in(4); });
  for (int count = below(3); count > 0; --count)
    after.insert(after.begin() + below(static_cast<int>(after.size()) + 1), share(0));
  if (one_in(4))
    shuffle(after);
  demand(only_in(after, before)
             == filtered(after, [&](const auto& each) { return !contains(before, each); }),
         "it finds others");
}

} // namespace

CAF_TEST(equal symbols share their text until the last has gone) {
  const auto before = symbol::count();
  {
    const symbol one{"only here"};
    const symbol other{std::string{"only "} + "here"};
    CAF_CHECK(&one.str() == &other.str());
    CAF_CHECK(symbol{} < one && one < symbol{"only there"});
    CHECK_EQUAL(symbol::count(), before + 1);
  }
  CHECK_EQUAL(symbol::count(), before);
}

CAF_TEST(threads may make and drop the same symbols) {
  const auto before = symbol::count();
  std::atomic<int> wrong = 0;
  const auto churn = [&] {
    for (int round = 0; round < 50'000; ++round) {
      const auto text = "contended " + std::to_string(round % 3);
      wrong += symbol{text} == text ? 0 : 1;
    }
  };
  {
    const std::jthread one{churn};
    const std::jthread other{churn};
  }
  CHECK_EQUAL(wrong.load(), 0);
  CHECK_EQUAL(symbol::count(), before);
}

CAF_TEST(an edit copies a shared container once and leaves the other copy alone) {
  copy_on_write<std::set<int>> edited{1};
  const auto other = edited;
  CAF_CHECK(&*other == &*edited);
  const auto* const own = &edited.edit();
  edited.edit().insert(2);
  CAF_CHECK(&*edited == own && other->size() == 1 && edited != other);
  edited.edit().erase(2);
  CAF_CHECK(edited == other);
}

CAF_TEST(differing keys are found in the order of the map) {
  using descending = std::map<int, char, std::greater<>>;
  CAF_CHECK(differing_keys(descending{{1, 'a'}, {2, 'b'}, {4, 'c'}},
                           descending{{1, 'x'}, {2, 'b'}, {3, 'c'}})
            == std::vector{4, 3, 1});
}

CAF_TEST(an object set holds what a map would and tells what has changed) {
  CHECK_EQUAL(counterexample(300, object_sets_are_like_maps), "");
}

CAF_TEST(the pointers that only one list has are found) {
  CHECK_EQUAL(counterexample(300, only_in_finds_what_a_search_would), "");
}

} // namespace sharing_suite
