#include "actors/rules/core/age.hpp"

namespace troupe::rules {

bool is_older(const metadata& one, const metadata& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  return to_string(one.key) < to_string(other.key);
}

bool is_older(const report_source& one, const report_source& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  return std::pair{to_string(one.id.key), one.id.kind}
         < std::pair{to_string(other.id.key), other.id.kind};
}

} // namespace troupe::rules
