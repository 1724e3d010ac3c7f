#pragma once

#include "messages/base/leadership.hpp"
#include "messages/base/object.hpp"

namespace troupe {

/// The object that a report is about, as far as a status write or a finalizer leaves it unchanged.
struct report_source {
  object_id id;
  symbol uid;
  std::int64_t generation = 0;
  symbol created_at;

  bool operator==(const report_source&) const = default;
};

inline report_source source_of(const kind& type, const metadata& meta) {
  return {{type.name, meta.key}, meta.uid, meta.generation, meta.created_at};
}

/// A report about one object. Its `meta` holds only its key on the board, which is opaque: it finds
/// the report, and says nothing of the object's name, age or rank.
struct object_report : object {
  report_source source;

  bool operator==(const object_report&) const = default;
};

/// When a report was made. Reports that differ only in this are equal, so the first one stands.
struct report_time {
  instant at;

  bool operator==(const report_time& /*other*/) const { return true; }
};

/// What a load-balancer actor has seen of OCI.
struct outcome_report : object {
  /// The leader's term. The report says nothing of any other, since another replica may have
  /// written in between.
  leadership::term term = 0;

  bool operator==(const outcome_report&) const = default;
};

} // namespace troupe
