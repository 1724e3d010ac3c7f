#pragma once

#include "adapters/aws/key_sources.hpp"

namespace troupe::aws {

/// Chooses among the sources of keys in the order of AWS's SDKs. The first that is set up is used,
/// and if it fails no other is tried, since that would act as someone else.
class credential_chain {
public:
  explicit credential_chain(std::shared_ptr<const host_environment> around)
      : around_(std::move(around)) {}

  /// Reads the files anew. A failure is `denied`, or else `unreachable` or `throttled`.
  task<result<issued_key>> fetch(std::string sts_region);

private:
  task<result<issued_key>> from_first_source(std::string sts_region);

  std::shared_ptr<const host_environment> around_;
  /// Once it has, a file that is caught half written must not lead to the instance's role.
  bool has_used_profile_ = false;
};

} // namespace troupe::aws
