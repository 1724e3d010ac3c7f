#include "adapters/kubernetes/event_recorder.hpp"

#include "adapters/json/writer.hpp"

#include <fmt/core.h>

namespace troupe::kubernetes {
namespace {

constexpr std::size_t most_series_remembered = 4096;

/// An object's name may be as long as an Event's, and may not end in a dot or a hyphen once cut.
std::string event_name(const std::string& object_name, wall_time now) {
  const auto start = object_name.substr(0, object_name.find_last_not_of(".-", 200) + 1);
  return fmt::format("{}.{:x}", start, now.time_since_epoch() / 1ns);
}

/// Events about cluster-scoped objects live in `default`.
std::string event_namespace(const metadata& about) {
  return about.key.ns.empty() ? "default" : about.key.ns;
}

} // namespace

task<result<done>> event_recorder::record(const kind& type, metadata about, notice what,
                                          write_permit permit) {
  if (recent_.size() >= most_series_remembered)
    recent_.clear();
  const auto now = std::chrono::system_clock::now();
  const auto identity =
      std::hash<std::string>{}(about.uid + "\n" + what.reason + "\n" + what.message);
  auto& known = recent_.try_emplace(identity, event_name(about.key.name, now)).first->second;
  const series latest{known.name, ++known.count};
  const auto events =
      api_.server().below({"api", "v1", "namespaces", event_namespace(about), "events"});

  http::request write{.permit = permit};
  if (latest.count > 1) {
    write.method = "PATCH";
    write.address = events.below({latest.name});
    write.headers["content-type"] = "application/merge-patch+json";
    write.body =
        json::object{}.add("count", latest.count).add("lastTimestamp", to_timestamp(now)).str();
    const auto counted = co_await api_.send(write);
    // The API server forgets an Event after an hour.
    if (!counted.failed_with(fault::not_found))
      co_return counted ? result<done>{done{}} : counted.error();
  }
  write.method = "POST";
  write.address = events;
  write.headers["content-type"] = "application/json";
  write.body = describe(type, about, what, latest.name, now);
  const auto created = co_await api_.send(write);
  co_return created ? result<done>{done{}} : created.error();
}

std::string event_recorder::describe(const kind& type, const metadata& about, const notice& what,
                                     const std::string& name, wall_time now) const {
  return json::object{}
      .add("metadata", json::object{}.add("name", name))
      .add("involvedObject", json::object{}
                                 .add("apiVersion", type.api_version)
                                 .add("kind", type.name)
                                 .add_unless_empty("namespace", about.key.ns)
                                 .add("name", about.key.name)
                                 .add("uid", about.uid))
      .add("type", what.is_warning ? "Warning" : "Normal")
      .add("reason", what.reason)
      .add("message", what.message)
      .add("source", json::object{}.add("component", "troupe"))
      .add("reportingComponent", "troupe")
      .add("reportingInstance", reporter_)
      .add("firstTimestamp", to_timestamp(now))
      .add("lastTimestamp", to_timestamp(now))
      .add("count", 1)
      .str();
}

} // namespace troupe::kubernetes
