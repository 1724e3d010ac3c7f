#include "actors/rules/core/age.hpp"

namespace troupe::rules {

bool is_senior(const metadata& one, const metadata& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  return to_string(one.key) < to_string(other.key);
}

} // namespace troupe::rules
