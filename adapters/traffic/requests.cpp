#include "adapters/traffic/requests.hpp"

namespace troupe::traffic {

// A client that gets a backend's 4xx may well leave in mid-upload.
bool is_error(const request_record& request) {
  return request.status >= 500 || request.is_cut_short
         || (request.status >= 400 && !request.why.empty() && !request.response_time);
}

duration latency_of(const request_record& request) {
  return request.response_time ? request.connect_time.value_or(0s) + *request.response_time
                               : request.total_time;
}

std::string endpoint_of(const request_record& request) {
  const auto& tried = request.endpoint;
  return tried.address.empty() ? "" : fmt::format("{}:{}", tried.address, tried.port);
}

std::string as_ascii(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (const char each : bytes) {
    if (each >= ' ' && each <= '~')
      text += each;
    else
      text += fmt::format("%{:02X}", static_cast<unsigned char>(each));
  }
  return text;
}

} // namespace troupe::traffic
