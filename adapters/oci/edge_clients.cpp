#include "adapters/oci/edge_clients.hpp"

#include "adapters/oci/edge_wire.hpp"

namespace troupe::oci {
namespace {

/// What the three have in common. `list_member` holds the items of a list, if that is no array.
template <class Port>
class edge_client : public Port {
public:
  edge_client(std::shared_ptr<session> api, http::url base, std::string list_member = {})
      : api_(std::move(api)), base_(std::move(base)), list_member_(std::move(list_member)) {}

  reply<std::string> apply(edge_write change, write_guard guard) final {
    return api_->run(send(std::move(change), std::move(guard)));
  }

  reply<work_request> get_work_request(std::string id) final {
    return api_->run(
        api_->fetch_work_request(base_.below({"workRequests", id}), list_member_, false));
  }

protected:
  template <class T>
  reply<std::vector<T>> list(const std::vector<std::string>& path, string_map query,
                             T (*decode)(json::view)) {
    return api_->run(api_->fetch_pages(base_.below(path), std::move(query), decode, list_member_));
  }

  template <class T>
  reply<T> get(const std::vector<std::string>& path, T (*decode)(json::view)) {
    return api_->run(api_->fetch(base_.below(path), decode));
  }

private:
  /// The calls that change a group's rules take no retry token.
  task<result<std::string>> send(edge_write change, write_guard guard) {
    if (std::holds_alternative<group_rules>(change.part))
      guard.retry_token.clear();
    const auto answer = co_await api_->send_write(base_, to_call(change), std::move(guard));
    if (!answer)
      co_return answer.error();
    co_return std::same_as<Port, virtual_network> ? "" : answer->header("opc-work-request-id");
  }

  std::shared_ptr<session> api_;
  http::url base_;
  std::string list_member_;
};

class virtual_network_client final : public edge_client<virtual_network> {
public:
  using edge_client::edge_client;

  reply<subnet> get_subnet(std::string id) override { return get({"subnets", id}, decode_subnet); }

  reply<std::vector<security_group>> list_groups(std::string compartment_id) override {
    return list({"networkSecurityGroups"}, {{"compartmentId", compartment_id}},
                decode_security_group);
  }

  reply<std::vector<security_rule>> list_rules(std::string group_id) override {
    return list({"networkSecurityGroups", group_id, "securityRules"}, {}, decode_security_rule);
  }

  reply<std::vector<security_rule>> get_security_list(std::string id) override {
    return get(
        {"securityLists", id}, +[](json::view source) {
          return source["ingressSecurityRules"].each(decode_security_rule);
        });
  }
};

class firewall_client final : public edge_client<firewall_service> {
public:
  using edge_client::edge_client;

  reply<std::vector<firewall>> list_firewalls(std::string compartment_id) override {
    return list({"webAppFirewalls"}, {{"compartmentId", compartment_id}}, decode_firewall);
  }
};

class logging_client final : public edge_client<logging_service> {
public:
  using edge_client::edge_client;

  reply<std::vector<service_log>> list_logs(std::string log_group_id,
                                            std::string load_balancer_id) override {
    return list({"logGroups", log_group_id, "logs"},
                {{"sourceService", "loadbalancer"}, {"sourceResource", load_balancer_id}},
                decode_service_log);
  }
};

} // namespace

edge_services make_edge_clients(const std::shared_ptr<session>& api) {
  const auto& options = api->options();
  return {std::make_shared<virtual_network_client>(api, options.url_of(api_name::core)),
          std::make_shared<firewall_client>(api, options.url_of(api_name::waf), "items"),
          std::make_shared<logging_client>(api, options.url_of(api_name::logging))};
}

} // namespace troupe::oci
