#pragma once

// Where Troupe has guessed wrong about OCI, OCI mostly refuses a write. These guesses would fail
// only requests, out of Troupe's sight, so the routes that rest on one say so.

#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

std::optional<rejection> unconfirmed_need_of(const placed_route& route, const placement& placed,
                                             const oci::configuration& wanted);

} // namespace troupe::rules
