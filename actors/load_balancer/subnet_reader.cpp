#include "actors/load_balancer/subnet_reader.hpp"

namespace troupe {
namespace {

/// A subnet can be resized.
constexpr duration reread_interval = 1h;
constexpr duration longest_retry_delay = 1min;

} // namespace

task<result<done>> subnet_reader::read(std::set<std::string> subnet_ids) {
  self_.step(step_kind::cloud, "read the load balancer's subnets");
  std::set<std::string> found;
  for (const auto& id : subnet_ids) {
    auto blocks = co_await cloud_.get_subnet_blocks(id);
    if (blocks) {
      found.merge(*blocks);
      continue;
    }
    const auto why = "Troupe cannot read subnet " + id
                     + ", which needs the permission `read subnets`: " + blocks.error().message;
    self_.log(log_level::warning, why, blocks.error().request_id);
    failure_message_ = blocks_.empty() ? why : "";
    next_read_ =
        self_.now() + std::exchange(retry_delay_, std::min(2 * retry_delay_, longest_retry_delay));
    co_return blocks.error();
  }
  blocks_ = std::move(found);
  failure_message_.clear();
  next_read_ = self_.now() + reread_interval;
  co_return done{};
}

} // namespace troupe
