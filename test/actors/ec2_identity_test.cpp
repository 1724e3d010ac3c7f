// Which instance is an object's, when the object, its annotation or Troupe's keys have changed.

#define CAF_SUITE ec2_identity
#include "test/unit/support/checks.hpp"

#include "test/actors/one_instance.hpp"

namespace ec2_identity_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

CAF_TEST_FIXTURE_SCOPE(ec2_identity_tests, one_instance)

CAF_TEST(a restored object launches nothing and takes the instance once its owner tag is removed) {
  go_live();
  restore();
  run_for(1h);
  CHECK_EQUAL(ready().reason, "OwnedByAnother");
  CHECK_CONTAINS(ready().message, "instance i-1");
  aws.machines.at("i-1").state.tags.erase(ec2::owner_tag);
  CAF_CHECK(becomes("Running"));
  CHECK_EQUAL(aws.live(), strings{"i-1"});
  CHECK_EQUAL(instance().tags.at(ec2::owner_tag), stored()->meta.uid);
}

CAF_TEST(an object that is applied again launches only when told to) {
  go_live();
  kubernetes.lose<ec2_instance>(key());
  kubernetes.create(manifest());
  run_for(1h);
  CHECK_EQUAL(aws.launches, 1);
  kubernetes.touch<ec2_instance>(key(), [](auto& changed) { changed.launches_anyway = true; });
  CAF_CHECK(becomes("Running"));
  CHECK_EQUAL(aws.live(), strings{"i-1", "i-2"});
}

CAF_TEST(a restore waits for a launch that does not show yet) {
  aws.read_lag = 4min;
  launch_unanswered();
  restore();
  run_for(1h);
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST(a copy under another name gets its own instance at once) {
  go_live();
  auto copy = manifest("copy");
  copy.meta.finalizers = stored()->meta.finalizers;
  copy.copied_token = stored()->record.value().client_token();
  kubernetes.create(copy);
  run_for(5s);
  CHECK_EQUAL(aws.launches, 2);
}

CAF_TEST(an object that the other operator has yet to give an ID launches nothing) {
  const auto id = aws.add();
  kubernetes.create(left_by_other_operator(""));
  start();
  run_for(1h);
  CHECK_EQUAL(ready().reason, "LaunchInDoubt");
  kubernetes.touch<ec2_instance>(key(), [&](auto& changed) { changed.status.instance_id = id; });
  CAF_CHECK(becomes("Running"));
  CHECK_EQUAL(aws.launches, 0);
}

CAF_TEST(with the keys of another account an instance is neither replaced nor given up) {
  auto wanted = manifest();
  wanted.replaces_when_terminated = true;
  go_live(wanted);
  const auto own = std::exchange(aws.account, "222222222222");
  run_for(1h);
  CHECK_EQUAL(ready().reason, "WrongAccountOrRegion");
  CAF_CHECK(!deletes_within(1h));
  aws.account = own;
  CAF_CHECK(run_until([&] { return !stored(); }, 10min));
  CHECK_EQUAL(aws.launches, 1);
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(an unanswered launch is not repeated in another account) {
  launch_unanswered();
  aws.account = "222222222222";
  replace_leader();
  run_for(1h);
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST(an edit after a lack of capacity takes a new token) {
  aws.has_capacity = false;
  kubernetes.create(manifest());
  start();
  CAF_REQUIRE(becomes("InsufficientInstanceCapacity"));
  aws.has_capacity = true;
  edit([](ec2_instance& changed) { changed.spec.tags["a"] = "1"; });
  CAF_CHECK(becomes("Running", 20s));
}

CAF_TEST(a token that is bound to other parameters is given up once it has no instance) {
  aws.has_capacity = false;
  kubernetes.create(manifest());
  start();
  CAF_REQUIRE(becomes("InsufficientInstanceCapacity"));
  aws.has_capacity = true;
  edit([](ec2_instance& changed) {
    changed.spec.tags["a"] = "1";
    changed.record.value().spec = changed.spec;
  });
  CAF_CHECK(becomes("Running", 6min));
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST(a takeover leaves groups that were never in force until they are edited) {
  auto old = left_by_other_operator(aws.add());
  old.spec.security_groups = {"sg-ignored"};
  go_live(old);
  replace_leader();
  run_for(10min);
  CAF_CHECK(instance().security_groups == std::set<std::string>{"sg-default"});
  CHECK_CONTAINS(ready().message, "until securityGroups is edited");
  for (const auto* group : {"sg-meant", "sg-ignored"}) {
    edit([&](ec2_instance& changed) { changed.spec.security_groups = {group}; });
    run_for(5s);
    CAF_CHECK(instance().security_groups == std::set<std::string>{group});
  }
}

CAF_TEST(a forged annotation launches nothing but the spec) {
  kubernetes.create(manifest());
  kubernetes.touch<ec2_instance>(key(), [](ec2_instance& forged) {
    forged.record = {.object_uid = forged.meta.uid, .is_open = true, .spec = forged.spec};
    forged.record->spec.instance_type = "p5.48xlarge";
  });
  start();
  CAF_REQUIRE(becomes("Running", 6min));
  CHECK_EQUAL(aws.machines.at("i-1").launched_with.instance_type, "t3.micro");

  kubernetes.touch<ec2_instance>(key(), [](ec2_instance& forged) {
    forged.record = {
        .object_uid = forged.meta.uid, .number = 9, .replaces = "i-1", .spec = forged.spec};
  });
  run_for(1h);
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace ec2_identity_suite
