#pragma once

#include "actors/runtime/context.hpp"
#include "messages/ports/cloud.hpp"

namespace troupe {

/// Learns the blocks of a load balancer's subnets, which is where its requests to backends come
/// from.
class subnet_reader {
public:
  subnet_reader(context& self, oci::cloud& cloud) : self_(self), cloud_(cloud) {}

  instant next_read() const { return next_read_; }
  task<result<done>> read(std::set<std::string> subnet_ids);

  /// The subnets' CIDR blocks, which are empty until all have been read once.
  const std::set<std::string>& blocks() const { return blocks_; }
  /// Why they are not known. Empty if they are.
  const std::string& failure_message() const { return failure_message_; }

private:
  context& self_;
  oci::cloud& cloud_;
  instant next_read_;
  duration retry_delay_ = 1s;
  std::set<std::string> blocks_;
  std::string failure_message_;
};

} // namespace troupe
