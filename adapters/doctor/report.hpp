#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe::doctor {

/// The worse is the greater. `skip` means that the check could not be made.
enum class verdict : std::uint8_t { pass, skip, warn, fail };

struct check {
  /// The same in every run, for programs to select by. Several checks may share one.
  std::string name;
  verdict result = verdict::pass;
  std::string detail;
  /// What to do. A line after the first is something to type.
  std::string remedy;

  bool operator==(const check&) const = default;
};

using report = std::vector<check>;

bool has_failed(const report& checks);

/// Each ends with a line break, and is safe to print.
std::string to_text(const report& checks);
std::string to_json(const report& checks);

} // namespace troupe::doctor
