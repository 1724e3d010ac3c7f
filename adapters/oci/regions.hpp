#pragma once

#include "adapters/http/url.hpp"
#include "adapters/system/system.hpp"

namespace troupe::oci {

/// `https://{service}.{region}.{the domain of the region's realm}`. A region that is not known to
/// be in another realm is in `OCI_DEFAULT_REALM` if that is set, and else in the commercial one.
/// Newer services have a `zone`, such as `oci.`, before the domain.
result<http::url> service_endpoint(const std::string& service, const std::string& region,
                                   const environment& variables, const std::string& zone = {});

} // namespace troupe::oci
