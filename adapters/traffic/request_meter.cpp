#include "adapters/traffic/request_meter.hpp"

#include "adapters/traffic/requests.hpp"

namespace troupe::traffic {
namespace {

struct metric_families {
  metric requests;
  metric latency;
  metric endpoints;
  /// The labels of what has no series of its own. A real name has a slash, so none is `other`.
  string_map other;
};

const metric_families route_families{
    {metric::type::counter, "troupe_fallback_route_requests_total",
     "Requests through the proxy, by route and class of status."},
    {metric::type::histogram, "troupe_fallback_route_request_duration_seconds",
     "The time until a response's headers, by route.", latency_buckets},
    {metric::type::gauge, "troupe_fallback_route_endpoints",
     "A route's endpoints, by the result of the proxy's health check."},
    {{"kind", ""}, {"route", "other"}}};

const metric_families service_families{
    {metric::type::counter, "troupe_fallback_service_requests_total",
     "Requests through the proxy, by Service port and class of status."},
    {metric::type::histogram, "troupe_fallback_service_request_duration_seconds",
     "The time until a response's headers, by Service port.", latency_buckets},
    {metric::type::gauge, "troupe_fallback_service_endpoints",
     "A Service port's endpoints, by the result of the proxy's health check."},
    {{"backend", "other"}, {"port", ""}}};

string_map labels_of(const route_name& route) {
  return {{"kind", route.kind}, {"route", to_string(route.key)}};
}

string_map labels_of(const service_port& target) {
  return {{"backend", to_string(target.service)}, {"port", std::to_string(target.port)}};
}

string_map with_label(string_map labels, const char* name, std::string value) {
  labels[name] = std::move(value);
  return labels;
}

/// Writes the series of one kind of subject: routes, or Service ports.
struct series_writer {
  const metric_families& families;
  const checks_by_port& checks;
  prometheus_metrics& into;

  void write_counts(const string_map& labels, const request_counts& counts) const {
    for (std::size_t i = 0; i < counts.by_class.size(); ++i)
      into.record(families.requests, with_label(labels, "code", fmt::format("{}xx", i + 1)),
                  counts.by_class.at(i));
    into.record_many(families.latency, labels, counts.by_latency, counts.seconds);
  }

  /// A route that only redirects has no such series, lest it seem to have lost its endpoints.
  void write_endpoints(const string_map& labels, const std::map<service_port, int>& targets) const {
    if (targets.empty())
      return;
    const auto write = [&](const char* health, auto count_in) {
      const auto count = sum_of(targets, [&](const auto& target) {
        return count_in(find_or_empty(checks, target.first));
      });
      into.record(families.endpoints, with_label(labels, "health", health),
                  static_cast<double>(count));
    };
    write("healthy", [](const check_results& each) { return each.passing->size(); });
    write("unhealthy", [](const check_results& each) { return each.failing.size(); });
  }

  void write_all(const auto& metered, const request_counts& other, const auto& served) const {
    for (const auto& [key, counts] : metered.entries())
      write_counts(labels_of(key), counts);
    write_counts(families.other, other);

    std::map<service_port, int> other_targets;
    for (const auto& [key, uses] : served) {
      if (metered.find(key) != nullptr)
        write_endpoints(labels_of(key), uses.targets);
      else
        other_targets.insert(uses.targets.begin(), uses.targets.end());
    }
    write_endpoints(families.other, other_targets);
  }
};

request_counts& own_or(request_counts* own, request_counts& other) {
  return own != nullptr ? *own : other;
}

} // namespace

void request_counts::add(const request_record& request) {
  const bool has_class = request.status >= 100 && request.status < 600;
  ++by_class.at(static_cast<std::size_t>(has_class ? request.status / 100 : 5) - 1);
  const auto latency = to_seconds(latency_of(request));
  ++by_latency.at(static_cast<std::size_t>(std::ranges::lower_bound(latency_buckets, latency)
                                           - latency_buckets.begin()));
  seconds += latency;
}

void request_meter::follow(const served_routes& served, const served_routes::changed_keys& changed,
                           instant now) {
  routes_.follow(served.routes, changed.routes, now);
  ports_.follow(served.ports, changed.ports, now);
}

void request_meter::count(const request_record& request) {
  if (const auto& origin = request.origin; origin.kind.empty())
    unrouted_.add(request);
  else
    own_or(routes_.find({origin.kind, origin.route}), other_routes_).add(request);
  if (request.service)
    own_or(ports_.find(*request.service), other_ports_).add(request);
}

void request_meter::record(const served_routes& served, const checks_by_port& checks,
                           prometheus_metrics& into) const {
  const series_writer by_route{route_families, checks, into};
  by_route.write_counts(labels_of(route_name{}), unrouted_);
  by_route.write_all(routes_, other_routes_, served.routes);
  series_writer{service_families, checks, into}.write_all(ports_, other_ports_, served.ports);
}

} // namespace troupe::traffic
