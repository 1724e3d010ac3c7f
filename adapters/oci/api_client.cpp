#include "adapters/oci/api_client.hpp"

#include "adapters/oci/ca_bundles.hpp"
#include "adapters/oci/edge_clients.hpp"
#include "adapters/oci/network_wire.hpp"
#include "adapters/oci/session.hpp"

namespace troupe::oci {
namespace {

class load_balancer_client final : public cloud {
public:
  explicit load_balancer_client(std::shared_ptr<session> api)
      : api_(std::move(api)),
        base_(api_->options().url_of(api_name::load_balancer)),
        bundles_(api_) {}

  reply<load_balancer> get(std::string id) override {
    return api_->run(fetch_with_bundles(std::move(id)));
  }

  reply<std::vector<load_balancer>> list(std::string compartment_id) override {
    return api_->run(api_->fetch_pages(base_.below({"loadBalancers"}),
                                       {{"compartmentId", compartment_id}}, decode_load_balancer));
  }

  reply<reserved_ip> find_reserved_ip(std::string address, std::string subnet_id) override {
    return api_->run(api_->fetch_reserved_ip(std::move(address), std::move(subnet_id)));
  }

  reply<std::string> get_health(std::string id, backend_id backend) override {
    return api_->run(api_->fetch_health(base_.below({"loadBalancers", id}), backend));
  }

  reply<health_summary> get_health_summary(std::string id, std::string backend_set) override {
    return api_->run(api_->fetch_health_summary(base_.below({"loadBalancers", id}), backend_set));
  }

  reply<std::set<std::string>> get_subnet_blocks(std::string subnet_id) override {
    return api_->run(api_->fetch_subnet_blocks(subnet_id));
  }

  reply<std::string> create(new_load_balancer wanted, write_guard guard) override {
    return api_->run(api_->mutate(base_, to_call(wanted, secrets::included), std::move(guard)));
  }

  reply<std::string> apply(std::string id, write change, write_guard guard) override {
    return api_->run(mutate_part(std::move(id), std::move(change), std::move(guard)));
  }

  reply<work_request> get_work_request(std::string id) override {
    if (ca_bundles::is_work_request(id))
      return api_->run(bundles_.fetch_work_request(std::move(id)));
    return api_->run(
        api_->fetch(base_.below({"loadBalancerWorkRequests", id}), decode_work_request));
  }

  reply<std::vector<work_request>> list_work_requests(std::string load_balancer_id) override {
    const auto address = base_.below({"loadBalancers", load_balancer_id, "workRequests"});
    return api_->run(api_->fetch_pages(address, {}, decode_work_request));
  }

private:
  task<result<load_balancer>> fetch_with_bundles(std::string id) {
    auto found = co_await api_->fetch_load_balancer(base_.below({"loadBalancers", id}),
                                                    decode_load_balancer);
    co_return found ? co_await bundles_.add_to(std::move(*found)) : found;
  }

  task<result<std::string>> mutate_part(std::string id, write change, write_guard guard) {
    if (const auto* bundle = std::get_if<certificate>(&change.part);
        bundle != nullptr && is_in_service(bundle->name))
      co_return co_await bundles_.apply(std::move(id), std::move(change), std::move(guard));
    if (auto* set = std::get_if<backend_set>(&change.part))
      bundles_.restore_ids(id, *set);
    co_return co_await api_->mutate(base_, to_call(id, change, secrets::included),
                                    std::move(guard));
  }

  std::shared_ptr<session> api_;
  http::url base_;
  /// Only the event loop touches it.
  ca_bundles bundles_;
};

class network_client final : public cloud {
public:
  explicit network_client(std::shared_ptr<session> api)
      : api_(std::move(api)), base_(api_->options().url_of(api_name::network_load_balancer)) {}

  reply<load_balancer> get(std::string id) override {
    return api_->run(api_->fetch_load_balancer(base_.below({"networkLoadBalancers", id}),
                                               network::decode_load_balancer));
  }

  reply<std::vector<load_balancer>> list(std::string compartment_id) override {
    return api_->run(api_->fetch_pages(base_.below({"networkLoadBalancers"}),
                                       {{"compartmentId", compartment_id}},
                                       network::decode_load_balancer, "items"));
  }

  reply<reserved_ip> find_reserved_ip(std::string address, std::string subnet_id) override {
    return api_->run(api_->fetch_reserved_ip(std::move(address), std::move(subnet_id)));
  }

  reply<std::string> get_health(std::string id, backend_id backend) override {
    return api_->run(api_->fetch_health(base_.below({"networkLoadBalancers", id}), backend));
  }

  reply<health_summary> get_health_summary(std::string id, std::string backend_set) override {
    return api_->run(
        api_->fetch_health_summary(base_.below({"networkLoadBalancers", id}), backend_set));
  }

  reply<std::set<std::string>> get_subnet_blocks(std::string subnet_id) override {
    return api_->run(api_->fetch_subnet_blocks(subnet_id));
  }

  reply<std::string> create(new_load_balancer wanted, write_guard guard) override {
    return api_->run(api_->mutate(base_, network::to_call(wanted), std::move(guard)));
  }

  reply<std::string> apply(std::string id, write change, write_guard guard) override {
    return api_->run(mutate_part(network::to_call(id, change), std::move(guard)));
  }

  reply<work_request> get_work_request(std::string id) override {
    return api_->run(api_->fetch_work_request(base_.below({"workRequests", id}), "items", true));
  }

  /// Work requests can be listed only for a whole compartment. But this service queues nothing, so
  /// the load balancer's own state says whether it is busy.
  reply<std::vector<work_request>> list_work_requests(std::string /*load_balancer_id*/) override {
    return {std::vector<work_request>{}};
  }

private:
  /// Oracle says that each child has an ETag of its own. If OCI refuses that though nothing has
  /// changed, children are written with none from then on.
  task<result<std::string>> mutate_part(api_call call, write_guard guard) {
    // A POST goes to a collection, and takes the ETag of what holds that.
    const auto depth = call.path.size() - (call.path.size() % 2);
    if (depth <= depth_of_load_balancer)
      co_return co_await api_->mutate(base_, std::move(call), std::move(guard));
    const auto planned_on = std::exchange(guard.etag, {});
    if (sends_child_etags_) {
      const auto tried = co_await mutate_with_child_etag(call, depth, planned_on, guard);
      if (!tried.failed_with(fault::conflict) || tried.error().code.empty())
        co_return tried;
    }
    if (const auto same = co_await check_unchanged(call, planned_on); !same)
      co_return same.error();
    auto accepted = co_await api_->mutate(base_, std::move(call), std::move(guard));
    sends_child_etags_ = sends_child_etags_ && !accepted;
    co_return accepted;
  }

  /// The child's is read first. If the load balancer's is then still the one that was planned on,
  /// so is the child.
  task<result<std::string>> mutate_with_child_etag(api_call call, std::size_t depth,
                                                   std::string planned_on, write_guard guard) {
    auto child_path = call.path;
    child_path.resize(depth);
    const auto etag = co_await api_->fetch_etag(base_.below(child_path));
    if (!etag)
      co_return etag;
    if (const auto same = co_await check_unchanged(call, planned_on); !same)
      co_return same.error();
    guard.etag = *etag;
    co_return co_await api_->mutate(base_, std::move(call), std::move(guard));
  }

  task<result<done>> check_unchanged(const api_call& call, const std::string& planned_on) {
    const auto etag = co_await api_->fetch_etag(base_.below({call.path[0], call.path[1]}));
    if (!etag)
      co_return etag.error();
    if (*etag != planned_on)
      co_return failure{fault::conflict, "the network load balancer has changed since it was read"};
    co_return done{};
  }

  static constexpr std::size_t depth_of_load_balancer = 2;

  std::shared_ptr<session> api_;
  http::url base_;
  /// Only the event loop touches it.
  bool sends_child_etags_ = true;
};

} // namespace

clouds make_clients(const http::event_loop& loop, client_options options) {
  const auto api = std::make_shared<session>(loop, std::move(options));
  return {std::make_shared<load_balancer_client>(api), std::make_shared<network_client>(api),
          make_edge_clients(api), api};
}

} // namespace troupe::oci
