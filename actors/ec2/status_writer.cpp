#include "actors/ec2/status_writer.hpp"

#include "actors/common/writes.hpp"

namespace troupe::ec2 {
namespace {

const std::string ready_type = "Ready";

bool needs_attention(const condition& ready) {
  return ready.status != truth::yes && ready.reason != "Pending";
}

task<result<done>> save_metadata(context& self, ec2_instance changed) {
  const auto before = self.subject<ec2_instance>();
  if (changed.meta == before->meta && changed.record == before->record)
    co_return done{};
  co_return co_await self.save(object_part::metadata, std::move(changed));
}

} // namespace

std::string instance_id_of(const ec2_instance& subject) {
  const auto& id = subject.status.instance_id;
  return subject.record && subject.record->replaces == id ? "" : id;
}

const std::string& region_of(const ec2_instance& subject) {
  return subject.record ? subject.record->spec.region : subject.spec.region;
}

task<result<done>> save_record(context& self, launch_record record) {
  auto changed = *self.subject<ec2_instance>();
  set_finalizer(changed.meta, finalizer, true);
  changed.record = std::move(record);
  return save_metadata(self, std::move(changed));
}

task<result<done>> drop_finalizer(context& self) {
  auto changed = *self.subject<ec2_instance>();
  set_finalizer(changed.meta, finalizer, false);
  return save_metadata(self, std::move(changed));
}

reply<done> claim(context& self, compute& cloud) {
  const auto subject = self.subject<ec2_instance>();
  self.step(step_kind::cloud, "CreateTags");
  return cloud.add_tags(region_of(*subject), instance_id_of(*subject),
                        {{owner_tag, subject->meta.uid}}, self.permit());
}

task<result<done>> report(context& self, ec2_status status, readiness ready) {
  const auto before = self.subject<ec2_instance>();
  status.observed_generation = before->meta.generation;
  rules::condition_editor{status.conditions, observe(self, *before)}.set(ready_type, ready.status,
                                                                         ready.why);
  show_conditions(self, status.conditions);
  if (status == before->status)
    co_return done{};

  std::vector<notice> notices;
  const auto now = ready_condition(status);
  const bool is_expected = before->meta.deleting && now.reason == "ShuttingDown";
  if (ready_condition(before->status).reason != now.reason)
    notices.push_back({needs_attention(now) && !is_expected, now.reason, now.message});
  auto changed = *before;
  changed.status = std::move(status);
  co_return co_await save_status(self, std::move(changed), std::move(notices));
}

task<outcome> report_unreadable(context& self, failure why) {
  const auto status = self.subject<ec2_instance>()->status;
  const auto unknown = readiness_after(why, truth::unknown);
  const bool is_news = ready_condition(status).reason != unknown.why.reason;
  if (is_news && !is_transient(why) && why.kind != fault::not_leader) {
    if (const auto reported = co_await report(self, status, unknown); !reported)
      co_return reported;
  }
  co_return failed(why);
}

outcome failed(failure why) {
  return why.kind == fault::not_leader ? why : as_lasting(why);
}

condition ready_condition(const ec2_status& status) {
  const auto* ready = rules::find_condition(status.conditions, ready_type);
  return ready == nullptr ? condition{} : *ready;
}

void show_conditions(context& self, const std::vector<condition>& conditions) {
  self.show_conditions(map_to_vector(conditions, [](const condition& each) {
    return shown_condition{{}, each, each.type == ready_type && needs_attention(each)};
  }));
}

} // namespace troupe::ec2
