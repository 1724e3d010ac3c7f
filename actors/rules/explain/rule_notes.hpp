#pragma once

#include "messages/route/lowered_rule.hpp"

namespace troupe::rules {

/// What the rule's ExternalNames, retries, mirrors and sessions do to a request that it forwards,
/// in sentences.
std::vector<std::string> notes_on(const proxy_rule& rule);

} // namespace troupe::rules
