#pragma once

#include "adapters/kubernetes/session.hpp"
#include "messages/ports/cluster.hpp"

namespace troupe::kubernetes {

/// Writes Kubernetes Events. One that repeats raises the count of the first, as kubectl expects.
class event_recorder {
public:
  event_recorder(session& api, std::string reporter) : api_(api), reporter_(std::move(reporter)) {}

  task<result<done>> record(const kind& type, metadata about, notice what, write_permit permit);

private:
  struct series {
    std::string name;
    int count = 0;
  };

  std::string describe(const kind& type, const metadata& about, const notice& what,
                       const std::string& name, wall_time now) const;

  session& api_;
  std::string reporter_;
  std::map<std::size_t, series> recent_;
};

} // namespace troupe::kubernetes
