#include "adapters/views/route_traffic.hpp"

namespace troupe::views {
namespace {

json::value encode_endpoint_health(const std::pair<const service_port, endpoint_health>& entry) {
  const auto& [target, health] = entry;
  return json::object{}
      .add("service", to_string(target.service))
      .add("port", target.port)
      .add("healthy", health.healthy)
      .add("unhealthy", health.unhealthy)
      .add("failing", json::array(health.failing));
}

json::value encode_failed_request(const failed_request& failed) {
  return json::object{}
      .add("time", failed.time)
      .add_or_null("requestId", failed.request_id)
      .add_or_null("proxy", failed.proxy)
      .add("status", failed.status)
      .add("rule", failed.rule)
      .add_or_null("ruleName", failed.rule_name)
      .add_or_null("service", failed.service)
      .add_or_null("pod", failed.pod)
      .add_or_null("endpoint", failed.endpoint)
      .add("totalMs", failed.total_ms)
      .add_or_null("why", failed.why);
}

std::size_t decode_count(json::view number) {
  return static_cast<std::size_t>(number.integer());
}

failed_request decode_failed_request(json::view failed) {
  return {.time = failed["time"].text(),
          .request_id = failed["requestId"].text(),
          .proxy = failed["proxy"].text(),
          .status = failed["status"].integer(),
          .rule = decode_count(failed["rule"]),
          .rule_name = failed["ruleName"].text(),
          .service = failed["service"].text(),
          .pod = failed["pod"].text(),
          .endpoint = failed["endpoint"].text(),
          .total_ms = failed["totalMs"].wide_integer(),
          .why = failed["why"].text()};
}

void keep_worst(endpoint_health& worst, const endpoint_health& other) {
  worst.healthy = std::min(worst.healthy, other.healthy);
  worst.unhealthy = std::max(worst.unhealthy, other.unhealthy);
  for (const auto& name : other.failing)
    if (worst.failing.size() < endpoint_health::most_named)
      worst.failing.insert(name);
}

} // namespace

json::object encode_traffic(const route_traffic& seen) {
  return json::object{}
      .add("requests", seen.requests)
      .add("errors", seen.errors)
      .add("backends", json::array(seen.backends, encode_endpoint_health))
      .add("failures", json::array(seen.failures, encode_failed_request));
}

route_traffic decode_traffic(json::view root) {
  route_traffic seen{.requests = root["requests"].wide_integer(),
                     .errors = root["errors"].wide_integer(),
                     .failures = root["failures"].each(decode_failed_request)};
  for (const auto& each : root["backends"].items())
    seen.backends[{parse_key(each["service"].text()), each["port"].integer()}] = {
        decode_count(each["healthy"]), decode_count(each["unhealthy"]), each["failing"].text_set()};
  return seen;
}

void add_traffic(route_traffic& sum, const route_traffic& more) {
  sum.requests += more.requests;
  sum.errors += more.errors;
  for (const auto& [target, health] : more.backends)
    keep_worst(sum.backends.try_emplace(target, health).first->second, health);
  append(sum.failures, more.failures);
  std::ranges::sort(sum.failures, std::greater{}, &failed_request::time);
  sum.failures.resize(std::min(sum.failures.size(), route_traffic::most_failures));
}

} // namespace troupe::views
