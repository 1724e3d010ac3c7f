// Keeps the ConfigMap from which the fallback proxy learns what to believe. A load balancer that
// has not reported in this term keeps the grant that it has, so a restart changes nothing, even
// while OCI cannot be read.

#include "actors/gateway/controllers.hpp"
#include "actors/gateway/keyring_writer.hpp"
#include "messages/boards/grant_report.hpp"
#include "messages/boards/passed_ports_report.hpp"

namespace troupe {
namespace {

/// A Gateway that is being restored is gone for a while, and its load balancer serves on.
constexpr duration patience_for_a_gateway = 10min;

proxy_grant updated(const proxy_grant& before, const grant_report& report) {
  if (report.is_partial && report.grant.gateways.empty())
    return before;
  auto after = report.grant;
  if (report.is_partial) {
    after.gateways.insert(before.gateways.begin(), before.gateways.end());
    after.client_certificates.insert(before.client_certificates.begin(),
                                     before.client_certificates.end());
    after.source_ranges.insert(before.source_ranges.begin(), before.source_ranges.end());
  }
  if (after.sources.empty() && !after.gateways.empty())
    after.sources =
        before.sources.empty() && report.has_unchecked_mark ? std::set{any_source} : before.sources;
  for (const auto& [port, passed] : before.passed)
    if (report.is_partial || report.ports_still_passed.contains(port))
      after.passed.emplace(port, passed);
  return after;
}

/// A mark names one table, so it stays with the load balancer that has it, and a copy of that gets
/// its own.
void drop_copied_marks(proxy_grants& grants, const proxy_grants& before) {
  string_map owners;
  for (const auto& [id, grant] : before)
    for (const auto& [digest, port] : grant.marks)
      owners.emplace(digest, id);
  for (auto& [id, grant] : grants)
    std::erase_if(grant.marks, [&, &own = id](const auto& each) {
      return owners.emplace(each.first, own).first->second != own;
    });
}

/// Each port keeps the target port that it has. A new one gets the first that is free, from the one
/// that it prefers.
void assign_target_ports(proxy_grants& grants, const proxy_grants& before) {
  std::set<int> taken;
  for (const auto& [id, grant] : before)
    for (const auto& [port, passed] : grant.passed)
      taken.insert(passed.target_port);
  for (auto& [id, grant] : grants) {
    for (auto& [port, passed] : grant.passed) {
      auto& target = passed.target_port;
      if (const auto* known = find_or_null(find_or_empty(before, id).passed, port))
        target = known->target_port;
      else
        while (!taken.insert(target).second && std::ssize(taken) < target_port_count)
          target = is_target_port(target + 1) ? target + 1 : first_target_port;
    }
  }
}

/// A grant names no key that the proxy could not read. Meanwhile whoever needs it keeps the one
/// that it has.
void hold_back_unstored_keys(string_map& names, const string_map& before, const keyring& stored) {
  for (const auto& [user, name] : string_map{names}) {
    if (stored.contains(name))
      continue;
    names.erase(user);
    if (const auto* const last = find_or_null(before, user))
      names[user] = *last;
  }
}

/// A new port waits for its default certificate.
void hold_back_unstored_keys(proxy_grant& grant, const proxy_grant& before, const keyring& stored) {
  hold_back_unstored_keys(grant.client_certificates, before.client_certificates, stored);
  for (const auto& [port, passed] : passed_ports{grant.passed}) {
    auto& certificates = grant.passed.at(port).certificates;
    hold_back_unstored_keys(certificates, find_or_empty(before.passed, port).certificates, stored);
    if (!passed.certificates.empty() && !certificates.contains("") && !before.passed.contains(port))
      grant.passed.erase(port);
  }
}

/// About what its ports take in the ConfigMap.
std::ptrdiff_t bytes_in(const passed_ports& ports) {
  constexpr std::ptrdiff_t punctuation = 8;
  return sum_of(ports | std::views::values, [](const passed_port& passed) {
    return std::ssize(passed.client_authorities)
           + sum_of(passed.certificates, [](const auto& each) {
               return std::ssize(each.first) + std::ssize(each.second) + punctuation;
             });
  });
}

/// A ConfigMap that passed 1 MiB could not be written for anyone. So the load balancers that grow
/// the most keep the ports that they have.
void hold_back_excess(proxy_grants& grants, const proxy_grants& before) {
  constexpr std::ptrdiff_t most_bytes = std::ptrdiff_t{768} * 1024;
  std::ptrdiff_t total = 0;
  std::multimap<std::ptrdiff_t, std::string, std::greater<>> by_growth;
  for (const auto& [id, grant] : grants) {
    total += bytes_in(grant.passed);
    by_growth.emplace(bytes_in(grant.passed) - bytes_in(find_or_empty(before, id).passed), id);
  }
  for (const auto& [growth, id] : by_growth) {
    if (total <= most_bytes || growth <= 0)
      break;
    grants.at(id).passed = find_or_empty(before, id).passed;
    total -= growth;
  }
}

class grants_actor final : public reconciler {
public:
  grants_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)), keys_(self, options_) {}

  task<outcome> reconcile() override {
    const auto stored = co_await self_.load<config_map>(self_.subject_key());
    const auto reports = co_await self_.select<grant_report>(every_object);
    if (!stored)
      co_return stored.error();
    if (*stored && (*stored)->grants && (*stored)->meta.resource_version != replaced_version_)
      grants_ = *(*stored)->grants;
    report_passed_ports();
    if (self_.term() == 0)
      co_return not_leader();

    auto wanted = grants_;
    keyring offered;
    std::set<std::string> reported;
    for (const auto& report : reports) {
      if (report->term != self_.term())
        continue;
      auto& grant = wanted[*reported.insert(report->meta.key.name).first];
      grant = updated(grant, *report);
      offered.insert(report->keys.begin(), report->keys.end());
    }
    co_await drop_unclaimed(wanted, reported);
    drop_copied_marks(wanted, grants_);
    hold_back_excess(wanted, grants_);
    assign_target_ports(wanted, grants_);
    const std::vector<const proxy_grants*> old_and_new{&grants_, &wanted};
    const auto keys_saved = co_await keys_.follow(old_and_new, std::move(offered));
    for (auto& [id, grant] : wanted)
      hold_back_unstored_keys(grant, find_or_empty(grants_, id), keys_.stored());
    if (const auto saved = co_await store(*stored, std::move(wanted)); !saved)
      co_return saved;
    report_passed_ports();
    if (!keys_saved)
      co_return keys_saved;
    co_return unclaimed_since_.empty() ? outcome{} : again_after(patience_for_a_gateway);
  }

private:
  void report_passed_ports() {
    passed_ports_report told;
    told.keys = keys_.stored();
    for (const auto& [id, grant] : grants_)
      if (!grant.passed.empty())
        told.by_load_balancer[id] = grant.passed;
    self_.publish_one(std::move(told));
  }

  task<done> drop_unclaimed(proxy_grants& grants, const std::set<std::string>& reported) {
    const auto before = std::exchange(unclaimed_since_, {});
    for (const auto& [id, grant] : grants)
      if (!reported.contains(id) && (co_await self_.select<gateway>(gateway::claiming(id))).empty())
        unclaimed_since_[id] = find_or(before, id, self_.now());
    for (const auto& [id, since] : std::map{unclaimed_since_}) {
      if (grants.at(id).gateways.empty() || self_.now() - since >= patience_for_a_gateway) {
        grants.erase(id);
        unclaimed_since_.erase(id);
      }
    }
    co_return done{};
  }

  task<result<done>> store(shared<config_map> stored, proxy_grants wanted) {
    // The watch has yet to bring the last write, and will wake this actor when it does.
    if (stored && (stored->grants == wanted || stored->meta.resource_version == replaced_version_))
      co_return done{};
    config_map whole;
    whole.meta = stored ? stored->meta : metadata{self_.subject_key()};
    whole.grants = wanted;
    self_.step(step_kind::kubernetes, "write the grants");
    if (const auto saved = co_await options_->proxy->store(config_map::type,
                                                           share(std::move(whole)), self_.permit());
        !saved)
      co_return saved.error();
    grants_ = std::move(wanted);
    replaced_version_ = stored ? stored->meta.resource_version : "";
    co_return done{};
  }

  context& self_;
  shared<gateway_options> options_;
  keyring_writer keys_;
  /// This copy outlasts the ConfigMap, so that one that is deleted or spoilt is put back.
  proxy_grants grants_;
  std::optional<std::string> replaced_version_;
  std::map<std::string, instant> unclaimed_since_;
};

} // namespace

controller grants_controller(const shared<gateway_options>& options) {
  return beside_proxy_service("ProxyGrants", options->fallback.value(),
                              reconciler_of<grants_actor>(options));
}

} // namespace troupe
