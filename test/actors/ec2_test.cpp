#define CAF_SUITE ec2
#include "test/unit/support/checks.hpp"

#include "test/actors/one_instance.hpp"

namespace ec2_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

strings steps_of(const reconcile_record& record) {
  strings names;
  for (const auto& step : record.steps.items)
    names.push_back(step.name);
  return names;
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(ec2_tests, one_instance)

CAF_TEST(a new object takes three reconciles in a row and one launch) {
  kubernetes.event_lag = [] { return 20ms; };
  auto& process = start();
  run_for(1s);
  kubernetes.create(manifest());
  run_for(30min);

  const auto timeline = process.actor("Ec2Instance/shop/web").timeline;
  CAF_REQUIRE_EQUAL(timeline.size(), 3U);
  const auto &first = *timeline[0], &second = *timeline[1], &third = *timeline[2];
  CHECK_EQUAL(steps_of(first),
              strings{"look for an earlier instance", "add finalizer", "RunInstances",
                      "write status", "wait for the instance to start, by DescribeInstances",
                      "write status"});
  CHECK_EQUAL(steps_of(second), strings{"DescribeInstances"});
  CHECK_EQUAL(steps_of(third), strings{"DescribeInstances"});
  CAF_CHECK(first.end.value() - first.start >= 10s);
  CAF_CHECK(first.end <= second.start && second.end <= third.start);
  // The finalizer's event waited for the whole launch; the last status write's came after it.
  CAF_CHECK(second.triggers.items.at(0).at < first.start + 1s);
  CAF_CHECK(third.triggers.items.at(0).at > first.end);
  CHECK_EQUAL(wire.count("RunInstances"), 1);

  const auto status = stored()->status;
  const strings shown{status.instance_id, status.state, status.private_ip, status.public_ip};
  CHECK_EQUAL(shown, strings{"i-1", "running", "10.0.0.1", ""});
  CHECK_EQUAL(status.launch_time, instance().launched_at);
  CHECK_EQUAL(status.observed_generation, stored()->meta.generation);
  CHECK_EQUAL(kubernetes.events,
              strings{"Pending: instance i-1 is pending", "Running: instance i-1 is running"});
}

CAF_TEST(a reconcile on a lagging cache launches nothing) {
  auto& process = start();
  run_for(1s);
  kubernetes.create(manifest());
  run_until([&] { return wire.count("save metadata") == 1; });
  kubernetes.hold_events(ec2_instance::type);
  run_for(1min);
  process.tree().reconcile_now(process.actor("Ec2Instance/shop/web"));
  run_for(1min);
  CAF_CHECK(process.actor("Ec2Instance/shop/web").reconciles >= 2);
  CHECK_EQUAL(wire.count("RunInstances"), 1);
}

CAF_TEST(the spec and the marks of ownership go into the launch) {
  auto wanted = manifest();
  wanted.spec.security_groups = {"sg-1"};
  wanted.spec.root_volume.is_encrypted = true;
  wanted.spec.tags = {{"team", "shop"}};
  go_live(wanted);
  const auto uid = stored()->meta.uid;
  wanted.spec.tags.insert(
      {{"troupe-owner-uid", uid}, {"troupe-object", "shop/web"}, {"troupe-launch", uid + "-0"}});
  CAF_CHECK(aws.machines.at("i-1").launched_with == wanted.spec);
  CHECK_EQUAL(aws.machines.at("i-1").client_token, uid + "-0");
  CHECK_EQUAL(wire.writes_to("ec2"), strings{"RunInstances in us-east-1"});
}

CAF_TEST(a successor launches no second though reads lag and the spec has changed) {
  aws.read_lag = 2min;
  launch_unanswered();
  replace_leader();
  edit([](ec2_instance& changed) { changed.spec.tags["added"] = "later"; });
  CAF_CHECK(becomes("Running", 3min));
  CHECK_EQUAL(aws.launches, 1);
  CHECK_EQUAL(instance().tags.at("added"), "later");
}

CAF_TEST(a successor finds the instance by its tag if the request would now be refused) {
  launch_unanswered();
  wire.disturb("RunInstances", refused(fault::denied), 100);
  replace_leader();
  CAF_CHECK(becomes("Running"));
  CHECK_EQUAL(wire.count("RunInstances"), 1);
}

CAF_TEST(a long start with edits and failing reads launches once) {
  aws.start_time = 4min;
  launch_unanswered();
  edit([](ec2_instance& changed) { changed.spec.tags["a"] = "1"; });
  run_for(1min);
  wire.disturb("DescribeInstances", refused(fault::throttled), 3);
  edit([](ec2_instance& changed) { changed.spec.tags["a"] = "2"; });
  CAF_CHECK(becomes("Running", 5min));
  CHECK_EQUAL(wire.count("RunInstances"), 1);
  CHECK_EQUAL(instance().tags.at("a"), "2");
}

CAF_TEST(a standby calls nothing) {
  start();
  run_for(1s);
  const auto standby = start().name;
  kubernetes.create(manifest());
  run_for(10min);
  CHECK_EQUAL(aws.launches, 1);
  for (const auto& each : wire.calls)
    CAF_CHECK(each.server != "ec2" || each.replica != standby);
}

CAF_TEST(a refused launch shows its code and is retried slowly and can be deleted at once) {
  auto wanted = manifest();
  wanted.spec.ami_id = "nonsense";
  kubernetes.create(wanted);
  start();
  run_for(1h);
  CHECK_EQUAL(ready().reason, "InvalidAMIIDNotFound");
  CHECK_CONTAINS(ready().message, "InvalidAMIID.NotFound: no such image");
  CHECK_EQUAL(kubernetes.events.size(), 1U);
  CAF_CHECK(wire.count("RunInstances") >= 5 && wire.count("RunInstances") <= 17);
  CHECK_EQUAL(stored()->meta.finalizers, strings{ec2::finalizer});
  replace_leader();
  wire.disturb("search by tag", refused(fault::denied), 100);
  CAF_CHECK(deletes_within(20s));
  CHECK_EQUAL(wire.count("TerminateInstances"), 0);
}

CAF_TEST(an edit ends the pause after a refusal and goes into the next request) {
  wire.disturb("RunInstances", refused(fault::rejected));
  kubernetes.create(manifest());
  start();
  CAF_REQUIRE(becomes("Injected"));
  edit([](ec2_instance& changed) { changed.spec.security_groups = {"sg-right"}; });
  CAF_CHECK(becomes("Pending", 1s));
  CAF_CHECK(aws.machines.at("i-1").launched_with.security_groups.contains("sg-right"));
}

CAF_TEST(deletion holds the finalizer until the instance has ended) {
  go_live();
  CAF_CHECK(!deletes_within(4s));
  CHECK_EQUAL(stored()->status.state, "shutting-down");
  CAF_CHECK(run_until([&] { return !stored(); }, 5s));
  CHECK_EQUAL(aws.live(), strings{});
  CHECK_EQUAL(wire.count("TerminateInstances"), 1);
  run_for(1s);
  CAF_CHECK(replicas.front()->tree().actors().of_kind("Ec2Region").empty());
}

CAF_TEST(deletion does not wait for a pending instance to start) {
  aws.start_time = 1h;
  launch_unanswered();
  run_for(3s);
  CAF_CHECK(deletes_within(10s));
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(deletion waits for an unanswered launch to show) {
  aws.read_lag = 4min;
  launch_unanswered();
  replace_leader();
  CAF_CHECK(deletes_within(5min));
  CHECK_EQUAL(aws.live(), strings{});
  CHECK_EQUAL(wire.count("RunInstances"), 1);
}

CAF_TEST(deletion waits for a recorded instance to show) {
  aws.read_lag = 4min;
  launch_unanswered();
  run_for(3s);
  CAF_CHECK(deletes_within(5min));
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(deletion gives up on a launch that never arrived) {
  wire.disturb("RunInstances", refused(fault::timed_out), 100);
  kubernetes.create(manifest());
  start();
  CAF_REQUIRE(becomes("Injected"));
  CAF_CHECK(!deletes_within(4min));
  CAF_CHECK(run_until([&] { return !stored(); }, 2min));
}

CAF_TEST(an instance that has been purged keeps nothing back) {
  go_live();
  aws.machines.clear();
  CAF_CHECK(deletes_within(15s));
}

CAF_TEST(a protected instance says so until it is retained instead) {
  go_live();
  wire.disturb("TerminateInstances", refused(fault::rejected, "it is protected"), 100);
  CAF_CHECK(!deletes_within(1min));
  CHECK_CONTAINS(ready().message, "it is protected");
  CAF_CHECK(wire.count("TerminateInstances") <= 3);
  edit([](ec2_instance& changed) { changed.retains = true; });
  CAF_CHECK(run_until([&] { return !stored(); }, 3s));
  CHECK_EQUAL(aws.live(), strings{"i-1"});
}

CAF_TEST(status follows the instance and nothing replaces it unasked) {
  go_live();
  instance().state = "stopped";
  CAF_CHECK(becomes("Stopped"));
  instance().state = "running";
  CAF_CHECK(becomes("Running"));
  instance().state = "terminated";
  CAF_CHECK(becomes("Terminated"));
  aws.machines.clear();
  run_for(1h);
  CHECK_EQUAL(ready().reason, "Terminated");
  CHECK_EQUAL(stored()->status.private_ip, "");
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST(an opt in replaces a terminated instance but not a stopped or a flickering one) {
  auto wanted = manifest();
  wanted.replaces_when_terminated = true;
  go_live(wanted);
  instance().state = "stopped";
  run_for(1h);
  instance().state = "running";
  aws.machines.at("i-1").visible_from = time.now() + 4min;
  CAF_CHECK(becomes("InstanceNotFound"));
  CAF_CHECK(becomes("Running", 5min));
  CHECK_EQUAL(aws.launches, 1);

  instance().state = "terminated";
  run_for(2min);
  CHECK_EQUAL(stored()->status.instance_id, "i-2");
  aws.machines.clear();
  run_for(7min);
  CHECK_EQUAL(aws.live(), strings{"i-3"});
  CHECK_EQUAL(ready().reason, "Running");
}

CAF_TEST(instances that die at birth are replaced ever more slowly) {
  auto wanted = manifest();
  wanted.replaces_when_terminated = true;
  kubernetes.create(wanted);
  after_each_step = [&] {
    for (auto& [id, each] : aws.machines)
      each.state.state = "terminated";
  };
  start();
  run_for(1h);
  CAF_CHECK(aws.launches >= 5 && aws.launches <= 18);
}

CAF_TEST(tags and groups change in place and foreign tags stay) {
  auto wanted = manifest();
  wanted.spec.tags = {{"old", "1"}, {"kept", "1"}};
  go_live(wanted);
  instance().tags["foreign"] = "1";
  edit([](ec2_instance& changed) {
    changed.spec.tags = {{"kept", "2"}};
    changed.spec.security_groups = {"sg-2"};
  });
  run_for(5s);
  CHECK_EQUAL(keys_of(instance().tags),
              strings{"foreign", "kept", "troupe-launch", "troupe-object", "troupe-owner-uid"});
  CHECK_EQUAL(instance().tags.at("kept"), "2");

  instance().security_groups = {"sg-open"};
  wire.disturb("ModifyInstanceAttribute", refused(fault::denied));
  CAF_CHECK(becomes("Injected"));
  CAF_CHECK(becomes("Running"));
  CAF_CHECK(instance().security_groups == std::set<std::string>{"sg-2"});
  CHECK_EQUAL(aws.launches, 1);
}

CAF_TEST(an edited region is not followed) {
  go_live();
  edit([](ec2_instance& changed) { changed.spec.region = "eu-west-1"; });
  CAF_CHECK(deletes_within(1min));
  CHECK_EQUAL(wire.count("eu-west-1"), 0);
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(a lasting failure to read shows and a passing one does not) {
  go_live();
  wire.disturb("DescribeInstances", refused(fault::throttled), 3);
  edit([](ec2_instance& changed) { changed.retains = true; });
  CAF_CHECK(!becomes("Injected"));
  wire.disturb("DescribeInstances", refused(fault::denied), 6);
  CAF_CHECK(becomes("Injected"));
  CAF_CHECK(ready().status == truth::unknown);
  CAF_CHECK(becomes("Running", 10min));
}

CAF_TEST(an object of the other operator is taken over) {
  auto old = left_by_other_operator(aws.add({{"Name", "kept"}}));
  old.spec.root_volume = {.size_gib = 30, .is_encrypted = true};
  go_live(old);
  CHECK_EQUAL(stored()->status.public_ip, "");
  CHECK_EQUAL(keys_of(instance().tags), strings{"Name", "troupe-object", "troupe-owner-uid"});
  CHECK_EQUAL(wire.writes_to("ec2"), strings(2, "CreateTags in us-east-1"));
  CAF_CHECK(deletes_within(1min));
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(a taken over instance is claimed before anything that could be refused) {
  auto old = left_by_other_operator(aws.add());
  old.spec.tags = {{"team", "shop"}};
  wire.decide = [this](const call& sent) {
    return sent.mentions("CreateTags") && wire.count("CreateTags") > 1 ? refused(fault::rejected)
                                                                       : fate{};
  };
  kubernetes.create(old);
  start();
  CAF_CHECK(becomes("Injected"));
  CAF_CHECK(instance().tags.contains(ec2::owner_tag));
}

CAF_TEST(an instance that reads leave out is terminated all the same) {
  go_live();
  aws.hides_from_reads = true;
  CAF_CHECK(deletes_within(15s));
  run_for(aws.end_time);
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(a refusal does not vouch for an earlier request that got no answer) {
  aws.read_lag = 3min;
  launch_unanswered();
  wire.disturb("RunInstances", refused(fault::rejected), 100);
  replace_leader();
  CAF_REQUIRE(becomes("Injected"));
  CAF_CHECK(deletes_within(5min));
  CHECK_EQUAL(aws.live(), strings{});
}

CAF_TEST(an outage shows after a minute) {
  go_live();
  wire.disturb("DescribeInstances", refused(fault::unreachable), 1000);
  CAF_CHECK(becomes("Injected", 4min));
}

CAF_TEST(a replacement is launched though the record was lost) {
  auto wanted = manifest();
  wanted.replaces_when_terminated = true;
  go_live(wanted);
  instance().state = "terminated";
  run_for(2min);
  kubernetes.touch<ec2_instance>(key(), [](ec2_instance& changed) { changed.record.reset(); });
  run_for(5s);
  instance().state = "terminated";
  run_for(3min);
  CHECK_EQUAL(aws.live(), strings{"i-3"});
  CHECK_EQUAL(ready().reason, "Running");
}

CAF_TEST(drift that comes straight back is repaired again) {
  auto wanted = manifest();
  wanted.spec.security_groups = {"sg-1"};
  go_live(wanted);
  for (int round = 0; round < 3; ++round) {
    instance().security_groups = {"sg-open"};
    CAF_CHECK(run_until([&] { return instance().security_groups.contains("sg-1"); }, 2min));
  }
}

CAF_TEST(a change during a slow first reconcile is not missed) {
  go_live();
  wire.disturb("CreateTags", {.back = 90s});
  instance().tags.erase(ec2::object_tag);
  replace_leader();
  run_until([&] { return wire.count("CreateTags") == 1; });
  instance().state = "stopped";
  CAF_CHECK(becomes("Stopped", 100s));
}

CAF_TEST(the instance of another object is left alone) {
  kubernetes.create(left_by_other_operator(aws.add({{ec2::owner_tag, "someone-else"}})));
  start();
  CAF_CHECK(becomes("OwnedByAnother"));
  CAF_CHECK(deletes_within(5s));
  CHECK_EQUAL(wire.writes_to("ec2"), strings{});
}

CAF_TEST(a crowd starts together at the launch rate and rests on one call for each 200) {
  constexpr int crowd = 250;
  std::vector<instant> launched_at;
  wire.decide = [&](const call& sent) {
    if (sent.mentions("RunInstances"))
      launched_at.push_back(time.now());
    return fate{};
  };
  for (int number = 0; number < crowd; ++number)
    kubernetes.create(manifest(std::to_string(number)));
  start();
  const auto by_the_limit = (crowd - pacer::burst) * 500ms;
  run_for(by_the_limit + 12s);
  for (const auto& each : kubernetes.all<ec2_instance>())
    CHECK_EQUAL(each->status.state, "running");
  CAF_CHECK(launched_at.back() - launched_at.front() >= by_the_limit - 10ms);

  run_for(2min);
  const auto mark = wire.calls.size();
  const auto described = wire.count("DescribeInstances");
  run_for(10min);
  CAF_CHECK(wire.count("DescribeInstances") - described <= 2 * 10);
  CAF_CHECK(wire.count("DescribeInstances") - described >= 2 * 9);
  CHECK_EQUAL(wire.writes_to("kubernetes", mark), strings{});
  wire.decide = [](const call&) { return fate{}; };
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace ec2_suite
