#include "adapters/system/credential_plugins.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <thread>

namespace troupe {

reply<std::string> run_off_the_loop(const command& program) {
  const promise<std::string> output;
  std::thread{[output, program] { output.answer(run_program(program, 1min)); }}.detach();
  return output.get_reply();
}

duration time_until(const std::string& rfc3339) {
  std::tm parts{};
  const char* rest = strptime(rfc3339.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr || strptime(rest + std::strspn(rest, ".0123456789"), "%z", &parts) == nullptr)
    return duration::max();
  const auto offset = parts.tm_gmtoff;
  const std::chrono::seconds left{timegm(&parts) - offset - std::time(nullptr)};
  return std::clamp<std::chrono::seconds>(left, 0s, 24h);
}

} // namespace troupe
