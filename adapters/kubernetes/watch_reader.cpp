#include "adapters/kubernetes/watch_reader.hpp"

#include "adapters/kubernetes/session.hpp"

namespace troupe::kubernetes {
namespace {

using event_list = std::vector<watch_event>;

/// The part that lives on the event loop, and stays until a read under way has ended.
struct line_reader {
  std::shared_ptr<http::stream> body;
  const codec* decoder;
  duration patience;
  /// The start of a line whose end has not come: chunks are not events.
  std::string partial;
  /// Held back until the events ahead of it are delivered.
  std::optional<failure> ending;

  void take_lines(std::string_view piece, event_list& events) {
    for (auto end = piece.find('\n'); end != std::string_view::npos && !ending;
         end = piece.find('\n')) {
      take_event(std::exchange(partial, {}).append(piece.substr(0, end)), events);
      piece.remove_prefix(end + 1);
    }
    partial += piece;
    if (partial.size() > longest_watch_event)
      ending = failure{fault::unavailable, "a watch event is larger than the limit of 16 MiB"};
  }

  void take_event(const std::string& line, event_list& events) {
    const auto taken = json::read(line, [&](json::view event) {
      const auto type = event["type"].text();
      if (type == "ERROR")
        ending = failure_from_status(event["object"]);
      else if (const auto what = type_named(type))
        events.push_back({*what, decoder->decode(event["object"])});
      else
        ending = failure{fault::unavailable, "a watch event has the unknown type \"" + type + "\""};
    });
    if (!taken)
      ending = taken.error();
  }

  static std::optional<watch_event::type> type_named(const std::string& name) {
    if (name == "ADDED" || name == "MODIFIED")
      return watch_event::type::changed;
    if (name == "DELETED")
      return watch_event::type::deleted;
    return name == "BOOKMARK" ? std::optional{watch_event::type::bookmark} : std::nullopt;
  }
};

task<result<event_list>> next_events(std::shared_ptr<line_reader> reader) {
  event_list events;
  while (events.empty()) {
    if (reader->ending)
      co_return *reader->ending;
    const auto piece = co_await reader->body->read(reader->patience);
    if (!piece)
      co_return failure{piece.error().kind, "the watch broke: " + piece.error().message};
    if (piece->empty())
      break;
    reader->take_lines(*piece, events);
  }
  co_return events;
}

class open_watch final : public watch_stream {
public:
  open_watch(std::shared_ptr<executor> home, line_reader reader)
      : home_(std::move(home)), reader_(std::make_shared<line_reader>(std::move(reader))) {}
  open_watch(const open_watch&) = delete;
  open_watch& operator=(const open_watch&) = delete;
  ~open_watch() override { reader_->body->close(); }

  reply<event_list> next() override { return run_on(home_, next_events(reader_)); }

private:
  std::shared_ptr<executor> home_;
  std::shared_ptr<line_reader> reader_;
};

} // namespace

std::shared_ptr<watch_stream> read_watch(std::shared_ptr<executor> home,
                                         std::shared_ptr<http::stream> body, const codec& decoder,
                                         duration patience) {
  return std::make_shared<open_watch>(std::move(home),
                                      line_reader{std::move(body), &decoder, patience});
}

} // namespace troupe::kubernetes
