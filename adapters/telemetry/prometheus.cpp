#include "adapters/telemetry/prometheus.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace troupe {
namespace {

/// Registering a family again returns the one that is there.
template <class Builder>
auto& registered(Builder builder, const metric& family, prometheus::Registry& registry) {
  return builder.Name(std::string{family.name}).Help(std::string{family.help}).Register(registry);
}

prometheus::Histogram& histogram_of(const metric& family, const string_map& labels,
                                    prometheus::Registry& registry) {
  return registered(prometheus::BuildHistogram(), family, registry)
      .Add(labels, std::vector<double>{family.buckets.begin(), family.buckets.end()});
}

} // namespace

prometheus_metrics::prometheus_metrics() : registry_(std::make_shared<prometheus::Registry>()) {}

void prometheus_metrics::record(const metric& family, const string_map& labels, double value) {
  switch (family.what) {
  case metric::type::counter:
    registered(prometheus::BuildCounter(), family, *registry_).Add(labels).Increment(value);
    break;
  case metric::type::gauge:
    registered(prometheus::BuildGauge(), family, *registry_).Add(labels).Set(value);
    break;
  case metric::type::histogram:
    histogram_of(family, labels, *registry_).Observe(value);
    break;
  }
}

void prometheus_metrics::record_many(const metric& family, const string_map& labels,
                                     std::span<const double> counts, double sum) {
  histogram_of(family, labels, *registry_).ObserveMultiple({counts.begin(), counts.end()}, sum);
}

void prometheus_metrics::forget(const metric& family, const string_map& labels) {
  auto& gauges = registered(prometheus::BuildGauge(), family, *registry_);
  gauges.Remove(&gauges.Add(labels));
}

std::string prometheus_metrics::render() const {
  return prometheus::TextSerializer{}.Serialize(registry_->Collect());
}

} // namespace troupe
