// Keeps the Service that carries a Gateway's `spec.infrastructure` labels and annotations. Its name
// resolves to the Gateway's addresses, so clients in the cluster, and tools that select Services,
// can find the Gateway by it.

#include "actors/common/reads.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/rules/core/digest.hpp"
#include "messages/kinds/gateway_service.hpp"

#include <fmt/ranges.h>

namespace troupe {
namespace {

/// Of a Service's name, and of a label's value.
constexpr std::size_t longest_label = 63;

/// A Gateway's name may be longer than a Service's, have dots, and start with a digit.
object_key service_key_for(const object_key& gateway_key) {
  const auto& name = gateway_key.name.str();
  const auto plain = name + "-gateway";
  if (plain.size() <= longest_label && name.find('.') == std::string::npos && name.front() >= 'a')
    return {gateway_key.ns, plain};
  return {gateway_key.ns, "gateway-" + rules::digest(name, 16)};
}

template <class Kind>
made_for_gateway<Kind> blank_for(const gateway& owner) {
  made_for_gateway<Kind> made;
  made.meta.key = service_key_for(owner.meta.key);
  made.owner = owner.meta;
  made.labels = owner.infrastructure_labels;
  made.annotations = owner.infrastructure_annotations;
  for (const auto& [label, value] :
       {std::pair{"gateway-name", owner.meta.key.name}, {"gateway-class-name", owner.class_name}})
    if (value.size() <= longest_label)
      made.labels[std::string{gateway_group} + "/" + label] = value;
  made.meta.made_from = rules::digest(fmt::format("{} {} {} {}", owner.meta.uid, made.labels,
                                                  made.annotations, owner.status.addresses),
                                      16);
  return made;
}

made_for_gateway<endpoint_slice> slice_for(const gateway& owner) {
  auto slice = blank_for<endpoint_slice>(owner);
  slice.labels["kubernetes.io/service-name"] = slice.service_name = slice.meta.key.name;
  slice.labels["endpointslice.kubernetes.io/managed-by"] = troupe_group;
  for (const auto& address : owner.status.addresses)
    if (address.find(':') == std::string::npos)
      slice.endpoints.push_back({address});
  return slice;
}

notice name_taken(const std::string& what) {
  return {true, "ServiceNotMade",
          what
              + " is not Troupe's, so it does not get the labels and annotations of "
                "spec.infrastructure"};
}

class gateway_service_actor final : public reconciler {
public:
  gateway_service_actor(context& self, shared<gateway_options> options,
                        std::shared_ptr<cluster> api)
      : self_(self), options_(std::move(options)), api_(std::move(api)) {}

  task<outcome> reconcile() override {
    const auto ours = co_await find_our_gateway(self_, self_.subject_key(), options_);
    if (!ours.subject || ours.is_held || ours.subject->meta.deleting)
      co_return done_with("it is not Troupe's to serve");
    auto is_kept = co_await keep(blank_for<service>(*ours.subject));
    if (is_kept && *is_kept)
      is_kept = co_await keep(slice_for(*ours.subject));
    co_return is_kept ? outcome{} : outcome{is_kept.error()};
  }

private:
  /// Returns whether the name is ours.
  template <class Kind>
  task<result<bool>> keep(made_for_gateway<Kind> wanted) {
    // Any new version must wake it, since a write needs the latest.
    const auto named = co_await self_.select<Kind>(to_string(wanted.meta.key), object::are_alike);
    const auto present = named.find(wanted.meta.key);
    const auto what = fmt::format("{} {}", Kind::type.name, to_string(wanted.meta.key));
    if (present && present->meta.made_from == wanted.meta.made_from)
      co_return true;
    if (present && present->meta.made_from.empty()) {
      std::ignore =
          co_await api_->announce(gateway::type, wanted.owner, name_taken(what), self_.permit());
      co_return false;
    }
    if (present)
      wanted.meta.resource_version = present->meta.resource_version;
    self_.step(step_kind::kubernetes, "write " + what);
    const auto stored = co_await api_->store(Kind::type, share(std::move(wanted)), self_.permit());
    // After a conflict the watch is about to bring the newer one.
    if (!stored && !stored.failed_with(fault::conflict))
      co_return stored.error();
    co_return stored ? true : present != nullptr;
  }

  context& self_;
  shared<gateway_options> options_;
  std::shared_ptr<cluster> api_;
};

} // namespace

controller gateway_service_controller(const shared<gateway_options>& options,
                                      std::shared_ptr<cluster> api) {
  return {"GatewayService", &gateway::type,
          subject_if<gateway>(std::mem_fn(&gateway::labels_infrastructure)),
          reconciler_of<gateway_service_actor>(options, std::move(api))};
}

} // namespace troupe
