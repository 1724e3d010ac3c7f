#pragma once

#include "messages/ports/cluster.hpp"

#include <algorithm>

namespace troupe {

/// Names the watch events of an actor's own object for its timeline, and so tells someone's edit
/// from the echo of the actor's own write.
class subject_events {
public:
  /// An event with no better name. An echo that overtakes its write's answer has it at first.
  static const char* unexplained(const metadata& changed) {
    // Kinds with no generation do not tell an edit of the spec from any other.
    return changed.generation == 0 ? "object changed" : "status or metadata changed";
  }

  static const char* echo_of(object_part part) {
    return part == object_part::status ? "echo of our own status write"
                                       : "echo of our own metadata write";
  }

  void expect_echo(std::string resource_version, object_part part) {
    expected_.push_back({std::move(resource_version), part});
  }

  const char* describe(const metadata& before, const metadata& after) {
    const auto part = take_echo(after.resource_version);
    if (after.deleting && !before.deleting)
      return "deletion requested";
    if (after.generation != before.generation)
      return "spec edited";
    return part ? echo_of(*part) : unexplained(after);
  }

private:
  struct own_write {
    std::string resource_version;
    object_part part;
  };

  /// Events come in order, so the echo of an earlier write will not come any more.
  std::optional<object_part> take_echo(const std::string& version) {
    const auto found = std::ranges::find(expected_, version, &own_write::resource_version);
    if (found == expected_.end())
      return std::nullopt;
    const auto part = found->part;
    expected_ = std::vector(std::next(found), expected_.end());
    return part;
  }

  std::vector<own_write> expected_;
};

} // namespace troupe
