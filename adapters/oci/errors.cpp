#include "adapters/oci/errors.hpp"

#include "adapters/json/reader.hpp"

namespace troupe::oci {

failure failure_from(const http::response& answer) {
  failure why;
  // A proxy's error page is not JSON, and leaves only the status to go by.
  std::ignore = json::read(answer.body, [&](json::view error) {
    why = {.message = error["message"].text(), .code = error["code"].text()};
  });
  why.kind = http::fault_of(answer.status);
  why.request_id = answer.header("opc-request-id");
  if (why.message.empty())
    why.message = "OCI answered " + std::to_string(answer.status);
  return why;
}

} // namespace troupe::oci
