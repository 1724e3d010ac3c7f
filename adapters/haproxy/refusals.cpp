#include "adapters/haproxy/refusals.hpp"

#include <span>

namespace troupe::haproxy {
namespace {

class refusal_search {
public:
  refusal_search(configuration config, const configuration_check& check)
      : bare_(std::move(config)), check_(check) {
    for (const auto& part : bare_.accepted_parts())
      bare_.refused[part];
  }

  result<done> check_only(std::span<const std::string> parts) const {
    auto trial = bare_;
    for (const auto& part : parts)
      trial.refused.erase(part);
    return check_(trial);
  }

  result<done> add_refused(std::span<const std::string> parts, reasons_by_part& found) const {
    auto checked = check_only(parts);
    if (!checked.failed_with(fault::rejected))
      return checked;
    if (parts.size() == 1) {
      found[parts.front()] = "HAProxy refuses it: " + checked.error().message;
      return done{};
    }
    const auto first_half = add_refused(parts.first(parts.size() / 2), found);
    return first_half ? add_refused(parts.subspan(parts.size() / 2), found) : first_half;
  }

private:
  configuration bare_;
  const configuration_check& check_;
};

} // namespace

result<reasons_by_part> find_refused(const configuration& config,
                                     const configuration_check& check) {
  reasons_by_part found;
  auto ended = check(config);
  if (ended.failed_with(fault::rejected)) {
    const refusal_search search{config, check};
    ended = search.check_only({});
    if (const auto parts = config.accepted_parts(); ended && !parts.empty())
      ended = search.add_refused(parts, found);
  }
  if (!ended)
    return ended.error();
  return found;
}

} // namespace troupe::haproxy
