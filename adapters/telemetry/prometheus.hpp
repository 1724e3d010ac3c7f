#pragma once

#include "messages/base/metrics.hpp"

namespace prometheus {
class Registry; // NOLINT(readability-identifier-naming): the library's own name.
} // namespace prometheus

namespace troupe {

class prometheus_metrics final : public metrics {
public:
  prometheus_metrics();

  void record(const metric& family, const string_map& labels, double value) override;
  void forget(const metric& family, const string_map& labels) override;

  /// Gives a histogram many observations: how many fell in each bucket and past the last, and
  /// their sum.
  void record_many(const metric& family, const string_map& labels, std::span<const double> counts,
                   double sum);

  /// The metrics in Prometheus's text format.
  std::string render() const;

private:
  std::shared_ptr<prometheus::Registry> registry_;
};

} // namespace troupe
