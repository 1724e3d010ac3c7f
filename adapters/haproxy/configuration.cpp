#include "adapters/haproxy/configuration.hpp"

#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/rule_records.hpp"
#include "messages/base/differences.hpp"

namespace troupe::haproxy {
namespace {

/// Finds what is to be said of each route that uses a part with a reason.
class reason_finder {
public:
  reason_finder(const configuration& config, const reasons_by_part& reasons) {
    for (const auto& [part, why] : reasons) {
      if (const auto* const destination = config.routes->data().upstreams.find(part)) {
        const auto& target = destination->target;
        by_upstream_[*destination] =
            fmt::format("port {} of Service {}: {}", target.port, to_string(target.service), why);
      } else if (const auto* const shown = find_or_null(config.passed.certificates, part)) {
        const auto& name = shown->hostname;
        by_certificate_[part] = fmt::format(
            "{}: {}", name.empty() ? "the port's first certificate" : "the certificate for " + name,
            why);
      }
    }
  }

  void add_routes(const proxy_port& port, string_map& told) const {
    for (const auto& entry : port.entries) {
      add_authorisers(entry, find_or_empty(port.policies, entry.listener_hostname), told);
      add_authorisers(entry, entry.policies, told);
      add_upstreams(entry, told);
      add_certificate(entry, port, told);
    }
    for (const auto& listener : port.listeners | std::views::values) {
      for (const auto& entry : listener.streams) {
        add_upstreams(entry, told);
        if (listener.takes == proxy_listener::mode::terminate)
          add_certificate(entry, port, told);
      }
    }
  }

private:
  static void tell(const proxy_entry& entry, const std::string* why, string_map& told) {
    if (why != nullptr)
      told.emplace(entry.route_uid, *why);
  }

  void add_authorisers(const proxy_entry& entry, const policy_list& policies,
                       string_map& told) const {
    for (const auto& each : policies)
      if (each->auth)
        tell(entry, find_or_null(by_upstream_, each->authoriser), told);
  }

  void add_upstreams(const proxy_entry& entry, string_map& told) const {
    if (entry.rule && !by_upstream_.empty())
      for (const auto& each : upstreams_of(*entry.rule))
        tell(entry, find_or_null(by_upstream_, each), told);
  }

  void add_certificate(const proxy_entry& entry, const proxy_port& port, string_map& told) const {
    if (!port.certificates.empty() && !by_certificate_.empty())
      tell(entry, find_or_null(by_certificate_, certificate_file_for(entry.hostname, port)), told);
  }

  std::map<upstream, std::string> by_upstream_;
  string_map by_certificate_;
};

/// A name can lead to any pod of the proxy, or to its Service, so the number alone decides.
bool is_admin_port(int port, const engine_options& options) {
  const auto suffix = fmt::format(":{}", port);
  return options.status_address.ends_with(suffix) || options.metrics_address.ends_with(suffix);
}

} // namespace

std::vector<std::string> configuration::accepted_parts() const {
  std::vector<std::string> parts;
  append(parts, backends | std::views::keys);
  append(parts, passed.certificates | std::views::keys);
  std::erase_if(parts, [this](const auto& part) { return refused.contains(part); });
  return parts;
}

const backend* configuration::accepted_backend(const std::string& id) const {
  return refused.contains(id) ? nullptr : find_or_null(backends, id);
}

certificates_by_file configuration::accepted_certificates() const {
  auto accepted = client_certificates;
  accepted[certificate_file] = {own_certificate};
  for (const auto& [file, each] : passed.certificates)
    if (!refused.contains(file))
      accepted[file] = each;
    else if (each.hostname.empty())
      accepted[file] = {own_certificate, each.list};
  return accepted;
}

authorities_by_file configuration::accepted_authorities() const {
  auto files = passed.authorities;
  for (const auto& [id, settings] : backends)
    if (!settings.authorities_file.empty() && !refused.contains(id))
      files.try_emplace(settings.authorities_file, settings.authorities);
  return files;
}

route_changes configuration::follow(const proxy_plan& before, const proxy_plan& plan,
                                    const engine_options& options) {
  auto changes = routes->follow(plan);
  if (plan.tables != before.tables)
    follow_certificates(plan, options);
  if (const auto services = differing_keys(before.services, plan.services); !services.empty())
    routes->data().upstreams.for_each([&](const std::string& id, const upstream& destination) {
      if (std::ranges::binary_search(services, destination.target.service))
        changes.upstreams.insert(id);
    });
  for (const auto& id : changes.upstreams)
    follow_upstream(id, plan, options);
  return changes;
}

void configuration::follow_certificates(const proxy_plan& plan, const engine_options& options) {
  const auto earlier = std::exchange(passed, frontends_for_passed_ports(plan, options));
  for (const auto& file : differing_keys(earlier.certificates, passed.certificates))
    refused.erase(file);
  client_certificates.clear();
  for (const auto& [id, table] : plan.tables)
    for (const auto& [name, pem] : table->client_certificates)
      client_certificates[client_certificate_file(name)] = {.pem = pem, .is_for_backends = true};
}

void configuration::follow_upstream(const std::string& id, const proxy_plan& plan,
                                    const engine_options& options) {
  const auto earlier = backends.extract(id);
  auto refusal = refused.extract(id);
  const auto* const destination = routes->data().upstreams.find(id);
  if (destination == nullptr)
    return;
  const auto& target = destination->target;
  auto settings =
      make_backend(*destination, find_or_empty(plan.service_of(target).tuning, target.key()),
                   earlier ? &earlier.mapped() : nullptr);
  if (destination->is_external && is_admin_port(target.port, options)) {
    refused[id] =
        "an ExternalName cannot use a port on which the proxy serves its own status or metrics";
  } else if (!settings) {
    refused[id] = settings.error().message;
  } else {
    if (earlier && earlier.mapped() == *settings)
      refused.insert(std::move(refusal));
    backends.emplace(id, std::move(*settings));
  }
}

string_map configuration::by_route(const reasons_by_part& reasons, const proxy_plan& plan) const {
  string_map told;
  if (reasons.empty())
    return told;
  const reason_finder finder{*this, reasons};
  for (const auto& table : plan.tables | std::views::values)
    for (const auto& port : table->ports | std::views::values)
      finder.add_routes(port, told);
  return told;
}

} // namespace troupe::haproxy
