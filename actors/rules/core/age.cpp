#include "actors/rules/core/age.hpp"

namespace troupe::rules {
namespace {

/// As `namespace/name` compares, which puts `a-b/x` before `a/x`.
std::strong_ordering compare_as_text(const object_key& one, const object_key& other) {
  if (one.ns == other.ns)
    return one.name <=> other.name;
  if (one.ns.starts_with(other.ns) || other.ns.starts_with(one.ns))
    return to_string(one) <=> to_string(other);
  return one.ns <=> other.ns;
}

} // namespace

bool is_older(const metadata& one, const metadata& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  return std::is_lt(compare_as_text(one.key, other.key));
}

bool is_older(const report_source& one, const report_source& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  if (one.id.key != other.id.key)
    return std::is_lt(compare_as_text(one.id.key, other.id.key));
  return one.id.kind < other.id.kind;
}

} // namespace troupe::rules
