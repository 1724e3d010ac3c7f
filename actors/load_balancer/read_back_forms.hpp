#pragma once

#include "messages/oci/write.hpp"

namespace troupe {

/// OCI may spell what it stores otherwise than it was sent, and writing it again would then go on
/// for ever. This remembers what each write read back as, and turns that into what was written.
class read_back_forms {
public:
  /// The next read shows what the write has become.
  void write_succeeded(const oci::write& change) { last_write_ = change; }

  /// For each read. Returns whether it has learnt a new form.
  bool restore(oci::configuration& config);

private:
  bool learn(const oci::write& change, const oci::configuration& config);

  std::optional<oci::write> last_write_;
  /// These two have the same children.
  oci::configuration written_;
  oci::configuration read_;
};

} // namespace troupe
