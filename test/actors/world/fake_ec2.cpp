#include "test/actors/world/fake_ec2.hpp"

#include <algorithm>

namespace troupe::test {

using instances = std::vector<ec2::instance>;

class fake_ec2::link final : public ec2::compute {
public:
  link(fake_ec2& server, std::string replica) : server_(server), replica_(std::move(replica)) {}

  reply<ec2::instance> run(ec2::launch_spec spec, std::string token, write_permit permit) override {
    return send<ec2::instance>(
        "RunInstances", spec.region, permit,
        [&server = server_, spec, token] { return server.run(spec, token); });
  }

  reply<instances> describe(std::string region, std::vector<std::string> ids) override {
    if (ids.size() > ec2::most_ids_per_call)
      throw std::logic_error{"too many IDs in one call"};
    return send<instances>("DescribeInstances", region, {}, [&server = server_, ids] {
      return server.select([&](const auto& each) { return std::ranges::count(ids, each.id) > 0; });
    });
  }

  reply<instances> find_by_tag(std::string region, std::string key, std::string value) override {
    return send<instances>("search by tag", region, {}, [&server = server_, key, value] {
      return server.select(
          [&](const auto& each) { return each.tags.contains(key) && each.tags.at(key) == value; });
    });
  }

  reply<done> terminate(std::string region, std::string id, write_permit permit) override {
    return change("TerminateInstances", region, id, permit, [&server = server_](auto& each) {
      if (each.state != "terminated")
        each.state = "shutting-down";
      server.pass_on(each.id, server.end_time, "shutting-down", "terminated");
    });
  }

  reply<done> add_tags(std::string region, std::string id, string_map tags,
                       write_permit permit) override {
    return change("CreateTags", region, id, permit, [tags](auto& each) {
      for (const auto& [key, value] : tags)
        each.tags[key] = value;
    });
  }

  reply<done> remove_tags(std::string region, std::string id, std::set<std::string> keys,
                          write_permit permit) override {
    return change("DeleteTags", region, id, permit, [keys](auto& each) {
      for (const auto& key : keys)
        each.tags.erase(key);
    });
  }

  reply<done> set_security_groups(std::string region, ec2::instance target,
                                  std::set<std::string> ids, write_permit permit) override {
    return change("ModifyInstanceAttribute", region, target.id, permit,
                  [ids](auto& each) { each.security_groups = ids; });
  }

  reply<std::string> account(std::string region) override {
    return send<std::string>("GetCallerIdentity", region, {},
                             [&server = server_] { return server.account; });
  }

private:
  template <class T>
  reply<T> send(const std::string& action, const std::string& region,
                std::optional<write_permit> permit, std::function<result<T>()> serve) {
    const call sent{replica_, "ec2", action + " in " + region, permit.has_value()};
    return server_.wire_.send<T>(sent, std::move(permit), std::move(serve));
  }

  reply<done> change(const std::string& action, const std::string& region, const std::string& id,
                     write_permit permit, const std::function<void(ec2::instance&)>& edit) {
    return send<done>(action, region, permit,
                      [&server = server_, id, edit] { return server.change(id, edit); });
  }

  fake_ec2& server_;
  std::string replica_;
};

std::shared_ptr<ec2::compute> fake_ec2::link_for(const std::string& replica) {
  return std::make_shared<link>(*this, replica);
}

std::string fake_ec2::add(string_map tags) {
  auto id = "i-" + std::to_string(++ids_issued_);
  machines[id].state = {.id = id,
                        .state = "running",
                        .private_ip = "10.0.0.1",
                        .launched_at = to_timestamp(wire_.time.wall_clock()),
                        .tags = std::move(tags),
                        .security_groups = {"sg-default"},
                        .account = account};
  return id;
}

std::vector<std::string> fake_ec2::live() const {
  std::vector<std::string> ids;
  for (const auto& [id, each] : machines)
    if (each.state.state != "terminated")
      ids.push_back(id);
  return ids;
}

result<ec2::instance> fake_ec2::run(const ec2::launch_spec& spec, const std::string& token) {
  for (const auto& [id, each] : machines) {
    if (each.client_token != token || each.state.account != account)
      continue;
    if (each.launched_with != spec)
      return failure{fault::conflict, "other parameters", "IdempotentParameterMismatch"};
    if (each.state.state == "terminated")
      return failure{fault::rejected, "it has been terminated", "IdempotentInstanceTerminated"};
    return each.state;
  }
  if (!spec.ami_id.starts_with("ami-"))
    return failure{fault::rejected, "no such image", "InvalidAMIID.NotFound"};
  if (refused_requests_.contains(token) && refused_requests_.at(token) != spec)
    return failure{fault::conflict, "other parameters", "IdempotentParameterMismatch"};
  if (!has_capacity) {
    refused_requests_[token] = spec;
    return failure{fault::rejected, "no capacity", "InsufficientInstanceCapacity"};
  }

  ++launches;
  auto& fresh = machines.at(add(spec.tags));
  fresh.launched_with = spec;
  fresh.client_token = token;
  fresh.visible_from = wire_.time.now() + read_lag;
  fresh.state.state = "pending";
  if (!spec.security_groups.empty())
    fresh.state.security_groups = spec.security_groups;
  pass_on(fresh.state.id, start_time, "pending", "running");
  return fresh.state;
}

result<done> fake_ec2::change(const std::string& id,
                              const std::function<void(ec2::instance&)>& edit) {
  const auto found = machines.find(id);
  if (found == machines.end() || found->second.visible_from > wire_.time.now()
      || found->second.state.account != account)
    return failure{fault::not_found, "no such instance", "InvalidInstanceID.NotFound"};
  edit(found->second.state);
  return done{};
}

instances fake_ec2::select(const std::function<bool(const ec2::instance&)>& test) const {
  instances found;
  for (const auto& [id, each] : machines)
    if (!hides_from_reads && each.visible_from <= wire_.time.now() && each.state.account == account
        && test(each.state))
      found.push_back(each.state);
  return found;
}

void fake_ec2::pass_on(const std::string& id, duration delay, std::string from, std::string to) {
  wire_.time.after(delay, [this, id, from = std::move(from), to = std::move(to)] {
    if (machines.contains(id) && machines.at(id).state.state == from)
      machines.at(id).state.state = to;
  });
}

} // namespace troupe::test
