#pragma once

#include "messages/base/object.hpp"

#include <span>

namespace troupe {

/// A family of time series. Whoever records one defines it, as a constant. Names and labels are
/// public, and so never change.
struct metric {
  enum class type : std::uint8_t { counter, gauge, histogram };

  type what;
  std::string_view name;
  std::string_view help;
  std::span<const double> buckets;
};

/// Any thread may call it.
class metrics {
public:
  virtual ~metrics() = default;

  /// Adds to a counter, sets a gauge, or gives a histogram an observation.
  virtual void record(const metric& family, const string_map& labels, double value) = 0;
  /// Removes a gauge's series.
  virtual void forget(const metric& family, const string_map& labels) = 0;
};

class no_metrics final : public metrics {
public:
  void record(const metric& /*family*/, const string_map& /*labels*/, double /*value*/) override {}
  void forget(const metric& /*family*/, const string_map& /*labels*/) override {}
};

} // namespace troupe
