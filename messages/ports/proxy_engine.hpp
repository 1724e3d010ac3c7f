#pragma once

#include "messages/boards/proxy_table.hpp"
#include "messages/boards/service_report.hpp"
#include "messages/coroutines/reply.hpp"

namespace troupe {

/// What has not changed keeps its pointer from one plan to the next.
struct proxy_plan {
  /// Each load balancer's table, by its id.
  std::map<std::string, shared<proxy_table>> tables;
  /// A Service that is absent has no endpoints.
  std::map<object_key, shared<service_report>> services;

  const service_report& service_of(const service_port& target) const {
    static const service_report absent;
    const auto& report = find_or_empty(services, target.service);
    return report ? *report : absent;
  }
};

/// The program that carries the requests. Any thread may call it, one call at a time.
class proxy_engine {
public:
  virtual ~proxy_engine() = default;

  /// Returns once new requests are served by the plan. If it fails, as much of the plan serves
  /// as could be loaded.
  virtual reply<done> load(proxy_plan plan) = 0;
};

} // namespace troupe
