// Keeps the ConfigMap from which the fallback proxy learns what to believe. A load balancer that
// has not reported in this term keeps the grant that it has, so a restart changes nothing, even
// while OCI cannot be read.

#include "actors/gateway/controllers.hpp"
#include "messages/boards/grant_report.hpp"

namespace troupe {
namespace {

/// A Gateway that is being restored is gone for a while, and its load balancer serves on.
constexpr duration patience_for_a_gateway = 10min;

proxy_grant updated(const proxy_grant& before, const grant_report& report) {
  if (report.is_partial && report.grant.gateways.empty())
    return before;
  auto after = report.grant;
  if (report.is_partial)
    after.gateways.insert(before.gateways.begin(), before.gateways.end());
  if (after.sources.empty() && !after.gateways.empty())
    after.sources =
        before.sources.empty() && report.has_unchecked_mark ? std::set{any_source} : before.sources;
  return after;
}

class grants_actor final : public reconciler {
public:
  grants_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto stored = co_await self_.load<config_map>(self_.subject_key());
    const auto reports = co_await self_.select<grant_report>(every_object);
    if (!stored)
      co_return stored.error();
    if (*stored && (*stored)->grants && (*stored)->meta.resource_version != replaced_version_)
      grants_ = *(*stored)->grants;
    if (self_.term() == 0)
      co_return not_leader();

    std::set<std::string> reported;
    for (const auto& report : reports) {
      if (report->term != self_.term())
        continue;
      auto& grant = grants_[*reported.insert(report->meta.key.name).first];
      grant = updated(grant, *report);
    }
    co_await drop_unclaimed(reported);
    if (const auto saved = co_await store(*stored); !saved)
      co_return saved;
    co_return unclaimed_since_.empty() ? outcome{} : again_after(patience_for_a_gateway);
  }

private:
  task<done> drop_unclaimed(const std::set<std::string>& reported) {
    const auto before = std::exchange(unclaimed_since_, {});
    for (const auto& [id, grant] : grants_)
      if (!reported.contains(id) && (co_await self_.select<gateway>(gateway::claiming(id))).empty())
        unclaimed_since_[id] = find_or(before, id, self_.now());
    for (const auto& [id, since] : std::map{unclaimed_since_}) {
      if (grants_.at(id).gateways.empty() || self_.now() - since >= patience_for_a_gateway) {
        grants_.erase(id);
        unclaimed_since_.erase(id);
      }
    }
    co_return done{};
  }

  task<result<done>> store(shared<config_map> stored) {
    // The watch has yet to bring the last write, and will wake this actor when it does.
    if (stored && (stored->grants == grants_ || stored->meta.resource_version == replaced_version_))
      co_return done{};
    config_map whole;
    whole.meta = stored ? stored->meta : metadata{self_.subject_key()};
    whole.grants = grants_;
    self_.step(step_kind::kubernetes, "write the grants");
    if (const auto saved = co_await options_->proxy->store(config_map::type,
                                                           share(std::move(whole)), self_.permit());
        !saved)
      co_return saved.error();
    replaced_version_ = stored ? stored->meta.resource_version : "";
    co_return done{};
  }

  context& self_;
  shared<gateway_options> options_;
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
