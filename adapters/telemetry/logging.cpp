#include "adapters/telemetry/logging.hpp"

#include "adapters/json/writer.hpp"
#include "adapters/system/text.hpp"
#include "messages/base/object.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>

namespace troupe {
namespace {

const char* name_of(log_level level) {
  constexpr std::array names{"debug", "info", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

class stderr_logger final : public logger {
public:
  stderr_logger(log_level least, bool as_json)
      : least_(least), format_(as_json ? format_as_json : format_as_text) {}

  void write(const log_entry& entry) override {
    if (entry.level >= least_)
      std::ignore =
          std::fputs((format_(entry, std::chrono::system_clock::now()) + "\n").c_str(), stderr);
  }

private:
  log_level least_;
  std::string (*format_)(const log_entry&, wall_time);
};

} // namespace

std::string format_as_text(const log_entry& entry, wall_time when) {
  const bool lacks_id = entry.message.find(entry.request_id) == std::string::npos;
  return printable(fmt::format("{} {:7} {}{}{}", to_micro_timestamp(when), name_of(entry.level),
                               entry.actor.empty() ? "" : entry.actor + ": ", entry.message,
                               lacks_id ? " (request id " + entry.request_id + ")" : ""));
}

std::string format_as_json(const log_entry& entry, wall_time when) {
  return json::object{}
      .add("time", to_micro_timestamp(when))
      .add("level", name_of(entry.level))
      .add_unless_empty("actor", entry.actor)
      .add_unless_empty("object", entry.object)
      .add("message", entry.message)
      .add_unless_empty("requestId", entry.request_id)
      .str();
}

std::shared_ptr<logger> make_logger(log_level least, bool as_json) {
  return std::make_shared<stderr_logger>(least, as_json);
}

} // namespace troupe
