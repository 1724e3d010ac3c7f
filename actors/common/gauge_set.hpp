#pragma once

#include "messages/base/metrics.hpp"

namespace troupe {

/// The series of one gauge that an actor answers for. They go when it does.
class gauge_set {
public:
  using values_by_labels = std::map<string_map, double>;

  gauge_set(std::shared_ptr<metrics> sink, const metric& family)
      : sink_(std::move(sink)), family_(family) {}
  gauge_set(const gauge_set&) = delete;
  gauge_set& operator=(const gauge_set&) = delete;
  ~gauge_set() { replace({}); }

  /// Removes the series that `next` lacks, after recording the others, so no scrape finds a gap.
  void replace(values_by_labels next) {
    for (const auto& [labels, value] : next)
      if (value_of(labels) != value)
        sink_->record(family_, labels, value);
    for (const auto& [labels, value] : values_)
      if (!next.contains(labels))
        sink_->forget(family_, labels);
    values_ = std::move(next);
  }

  std::optional<double> value_of(const string_map& labels) const {
    const auto found = values_.find(labels);
    return found == values_.end() ? std::nullopt : std::optional{found->second};
  }

private:
  std::shared_ptr<metrics> sink_;
  const metric& family_;
  values_by_labels values_;
};

} // namespace troupe
