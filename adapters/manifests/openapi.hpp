#pragma once

// The specs of Troupe's own kinds, checked by the OpenAPI schemas that their CRDs hold.

#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// The files of helm/schemas/, by name. The build generates this function.
const std::map<std::string_view, std::string_view>& crd_schemas();

/// All that one of those files says, but for its rules in CEL.
schema spec_schema_in(std::string_view file_name);

} // namespace troupe::manifests
