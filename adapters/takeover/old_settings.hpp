#pragma once

// oke-gateway-api's flags and variables. Each works, or fails with the name of its replacement.

#include "config/settings.hpp"

namespace troupe::takeover {

/// The command line, with the old flags of `start` turned into Troupe's. They may come before the
/// command. Any other command line is returned as it is.
result<std::vector<std::string>> translate_flags(std::vector<std::string> words);

/// `config::resolve`, which under `--take-over` reads the old variables too.
result<config::settings> resolve_with_old_variables(config::sources given);

} // namespace troupe::takeover
