#pragma once

// A route's `status.parents`, and a policy's `status.ancestors`, which controllers share.

#include "messages/kinds/parent_ref.hpp"
#include "messages/ports/cluster.hpp"

#include <functional>

namespace troupe::rules {

/// Whether an entry is Troupe's to write.
using entry_filter = std::function<bool(const parent_status&)>;

/// Of the entries that are ours, keeps or adds one for each of `wanted`, and has `judge` edit it.
/// The others stay as they are.
std::vector<parent_status>
with_entries_for(std::vector<parent_status> entries, const std::vector<parent_status>& wanted,
                 const entry_filter& is_ours,
                 const std::function<void(std::size_t index, parent_status& entry)>& judge);

bool same_status(const std::vector<parent_status>& one, const std::vector<parent_status>& other);

/// The Events that are worth raising for the entries that have changed.
std::vector<notice> notices_between(const std::vector<parent_status>& before,
                                    const std::vector<parent_status>& after);

/// These two only point at another condition, which has an Event of its own.
inline const std::string not_accepted_reason = "NotAccepted";
inline const std::string unresolved_reason = "BackendNotResolved";

} // namespace troupe::rules
