#pragma once

namespace troupe {

/// HAProxy has no loop, so it resolves only this many `..` in a row. A path with more is unsafe.
inline constexpr int deepest_parent_segments = 4;

} // namespace troupe
