#include "adapters/haproxy/configuration.hpp"

#include "adapters/haproxy/frontends.hpp"

namespace troupe::haproxy {
namespace {

auto tunings_of(const proxy_plan& plan) {
  std::map<object_key, std::map<port_key, backend_tuning>> tunings;
  for (const auto& [key, service] : plan.services)
    if (service && !service->tuning.empty())
      tunings.emplace(key, service->tuning);
  return tunings;
}

template <class Parts>
bool is_unchanged(const std::string& part, const Parts& before, const Parts& now) {
  return before.contains(part) && now.contains(part) && before.at(part) == now.at(part);
}

std::string describe_part(const configuration& config, const std::string& part) {
  if (const auto* const destination = find_or_null(config.routes->upstreams, part))
    return fmt::format("port {} of Service {}", destination->target.port,
                       to_string(destination->target.service));
  const auto& hostname = find_or_empty(config.passed.certificates, part).hostname;
  return hostname.empty() ? "the port's first certificate" : "the certificate for " + hostname;
}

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

backends_by_id configuration::accepted_backends() const {
  return filtered(backends, [this](const auto& each) { return !refused.contains(each.first); });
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
    if (!refused.contains(id) && !settings.authorities_file.empty())
      files.try_emplace(settings.authorities_file, settings.authorities);
  return files;
}

string_map configuration::by_route(const reasons_by_part& reasons) const {
  string_map told;
  for (const auto& [part, why] : reasons)
    for (const auto* users : {&routes->users, &passed.users})
      for (const auto& uid : find_or_empty(*users, part))
        told.emplace(uid, describe_part(*this, part) + ": " + why);
  return told;
}

configuration configure(const proxy_plan& plan, const engine_options& options,
                        const configuration& earlier) {
  configuration config{.routes = share(route_data_of(plan)),
                       .passed = frontends_for_passed_ports(plan, options),
                       .own_certificate = earlier.own_certificate};
  for (const auto& [id, table] : plan.tables)
    for (const auto& [name, pem] : table->client_certificates)
      config.client_certificates[client_certificate_file(name)] = {.pem = pem,
                                                                   .is_for_backends = true};
  for (const auto& [id, destination] : config.routes->upstreams) {
    const auto& target = destination.target;
    auto settings =
        make_backend(destination, find_or_empty(plan.service_of(target).tuning, target.key()),
                     find_or_null(earlier.backends, id));
    if (destination.is_external && is_admin_port(target.port, options))
      config.refused.emplace(
          id,
          "an ExternalName cannot use a port on which the proxy serves its own status or metrics");
    else if (settings)
      config.backends.emplace(id, std::move(*settings));
    else
      config.refused.emplace(id, settings.error().message);
  }
  for (const auto& [part, why] : earlier.refused)
    if (is_unchanged(part, earlier.backends, config.backends)
        || is_unchanged(part, earlier.passed.certificates, config.passed.certificates))
      config.refused.emplace(part, why);
  return config;
}

bool differ_only_in_endpoints(const proxy_plan& one, const proxy_plan& other) {
  return one.tables == other.tables && tunings_of(one) == tunings_of(other);
}

} // namespace troupe::haproxy
