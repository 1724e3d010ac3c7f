#pragma once

#include "messages/base/result.hpp"

namespace troupe::probe {

/// A server's error, fit for a report that names nothing. No pattern can tell a compartment's name
/// from a word, so only short numbers and the words of a fixed vocabulary are kept. Each run of
/// others becomes `_`.
std::string without_identifiers(const failure& why);

} // namespace troupe::probe
