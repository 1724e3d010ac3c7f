#pragma once

#include "messages/ports/name_resolver.hpp"

namespace troupe {

/// Whether an ExternalName may lead there: not to this machine, whose addresses are `own`, nor to a
/// link-local address such as the cloud's metadata service, nor to many hosts at once.
bool is_permitted_address(const std::string& address, const std::set<std::string>& own);

/// It asks as the C library does, and gives only permitted addresses.
std::shared_ptr<name_resolver> make_name_resolver();

} // namespace troupe
