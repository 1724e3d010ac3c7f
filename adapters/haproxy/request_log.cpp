#include "adapters/haproxy/request_log.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/base/collections.hpp"
#include "messages/base/numbers.hpp"

namespace troupe::haproxy {
namespace {

constexpr std::string_view log_format =
    "request|%[date(0,ms)]|%ST|%ts|%Tc|%Tr|%Ta|%rc|%B|%si|%sp|%ci|%[var(txn.client)]"
    "|%[var(txn.handover)]|%[var(txn.deadline)]|%[var(txn.service)]|%[var(txn.origin)]"
    "|%[var(txn.id),hex]|%[var(txn.method),bytes(0,32),hex]|%[var(txn.host),bytes(0,260),hex]"
    "|%[var(txn.path),bytes(0,1024),hex]|%[var(txn.why),bytes(0,512),hex]"
    "|%[var(txn.attempt)]|%[var(txn.own_status)]|%[var(txn.shortcut)]";

constexpr std::string_view timeout_passed =
    "the rule's timeout passed before the response had ended";

/// A response of this size fits in the first stream's buffer, and so is never cut there.
constexpr std::int64_t surely_sent_bytes = 16'384;
/// A first stream's line may be lost, or come before the second's.
constexpr std::size_t most_buffered = 4'096;

enum class log_field : std::uint8_t {
  tag,
  end_ms,
  status,
  termination,
  connect_ms,
  response_ms,
  total_ms,
  retries,
  bytes_sent,
  server_address,
  server_port,
  peer,
  client,
  handover,
  deadline_ms,
  service,
  origin,
  request_id,
  method,
  host,
  path,
  why,
  attempt,
  own_status,
  shortcut,
  count
};

/// The first `Count` parts, of which the last has all the rest. Those that are missing are empty.
template <std::size_t Count>
std::array<std::string_view, Count> parts_of(std::string_view text, char separator) {
  std::array<std::string_view, Count> parts;
  for (std::size_t at = 0; at < Count; ++at) {
    const auto end = at + 1 < Count ? text.find(separator) : std::string_view::npos;
    parts[at] = text.substr(0, end);
    if (end == std::string_view::npos)
      break;
    text.remove_prefix(end + 1);
  }
  return parts;
}

/// The digits are HAProxy's or `to_hex`'s, and so in upper case.
std::string from_hex(std::string_view digits) {
  const auto value_of = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'A' + 10; };
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at)
    bytes[at] = static_cast<char>((value_of(digits[2 * at]) * 16) + value_of(digits[(2 * at) + 1]));
  return bytes;
}

class log_line {
public:
  explicit log_line(std::string_view line) : fields_(parts_of<field_count>(line, '|')) {}

  bool is_whole() const { return !fields_.back().empty() && text(log_field::tag) == "request"; }

  /// HAProxy writes a dash for what is unset.
  std::string_view text(log_field name) const {
    const auto found = fields_[static_cast<std::size_t>(name)];
    return found == "-" ? "" : found;
  }

  std::string bytes(log_field name) const { return from_hex(text(name)); }

  /// A count of retries starts with a plus if one went to another server.
  std::int64_t number(log_field name) const {
    const auto digits = text(name);
    return parse_number<std::int64_t>(digits.substr(digits.starts_with('+') ? 1 : 0)).value_or(-1);
  }

  std::optional<duration> time(log_field name) const {
    const std::chrono::milliseconds taken{number(name)};
    return taken < 0ms ? std::nullopt : std::optional<duration>{taken};
  }

private:
  static constexpr auto field_count = static_cast<std::size_t>(log_field::count);

  std::array<std::string_view, field_count> fields_;
};

rule_origin read_origin(std::string_view field) {
  const auto parts = parts_of<5>(field, '/');
  return {from_hex(parts[0]),
          {from_hex(parts[1]), from_hex(parts[2])},
          parse_number<std::size_t>(parts[3]).value_or(0),
          from_hex(parts[4])};
}

std::optional<service_port> read_service(std::string_view field) {
  if (field.empty())
    return std::nullopt;
  const auto parts = parts_of<3>(field, '/');
  return service_port{{from_hex(parts[0]), from_hex(parts[1])},
                      parse_number<int>(parts[2]).value_or(0)};
}

/// HAProxy's termination state is a letter for who ended the stream, and one for its stage.
std::string_view words_for(std::string_view state, bool has_endpoint) {
  static const std::map<std::string_view, std::string_view> words{
      {"SC", "the endpoint refused the connection, or its TLS failed"},
      {"sC", "the endpoint did not answer the attempt to connect"},
      {"SH", "the endpoint closed the connection without a response"},
      {"sH", "the endpoint did not respond in time"},
      {"PH", "the endpoint's response was not valid HTTP, or its headers were too large"},
      {"SD", "the endpoint closed the connection before the response had ended"},
      {"SL", "the endpoint closed the connection before the response had ended"},
      {"sD", "the endpoint fell silent before the response had ended"},
      {"PD", "a body was not valid HTTP"},
      {"PR", "the request was not valid HTTP, or its headers were too large"},
      {"cR", "the client did not send its request in time"}};
  if (state == "SC" && !has_endpoint)
    return "the Service has no endpoint that is ready and passes its health check";
  if (const auto* const known = find_or_null(words, state))
    return *known;
  if (state.starts_with('C') || state.starts_with('c'))
    return "the client left, or stopped reading, before the response had ended";
  return state.starts_with('R') ? "the proxy ran out of memory or sockets"
                                : "HAProxy ended the request";
}

/// The first stream cuts the second off at the deadline, which then takes that for its client's
/// doing.
bool has_passed_deadline(const log_line& line) {
  constexpr std::int64_t rounding_ms = 5;
  const auto deadline = line.number(log_field::deadline_ms);
  return deadline > 0 && line.number(log_field::end_ms) + rounding_ms >= deadline;
}

void explain_ending(request_record& record, const log_line& line) {
  constexpr int client_left = 499;
  const auto state = line.text(log_field::termination);
  const bool has_response =
      record.response_time.has_value() && record.status > 0 && !state.ends_with('H');
  // Either side may end a tunnel in any way.
  if (!record.why.empty() || state == "--" || record.status == 101)
    return;
  const bool is_late = has_passed_deadline(line);
  const bool is_clients_doing = !is_late && (state.starts_with('C') || state.starts_with('c'));
  record.why = is_late ? timeout_passed : words_for(state, !record.endpoint.address.empty());
  record.is_cut_short = has_response && !is_clients_doing;
  if (!has_response && is_late)
    record.status = 504;
  else if (!has_response && state.starts_with('C'))
    record.status = client_left;
  // HAProxy has closed the connection with no answer, of which the load balancer makes a 502.
  else if (record.status <= 0)
    record.status = is_clients_doing ? client_left : 502;
}

/// Those that HAProxy made itself, and the attempts before this one.
int retries_in(const log_line& line) {
  return static_cast<int>(std::max<std::int64_t>(line.number(log_field::retries), 0)
                          + std::max<std::int64_t>(line.number(log_field::attempt) - 1, 0));
}

request_record record_of(const log_line& line) {
  using enum log_field;
  const auto [upstream_id, its_service, its_origin, rule_id] =
      parts_of<4>(line.text(shortcut), ':');
  const bool took_shortcut = !upstream_id.empty();
  request_record record{
      .request_id = line.bytes(request_id),
      .client = std::string{line.text(line.text(client).empty() ? peer : client)},
      .method = line.bytes(method),
      .host = line.bytes(host),
      .path = line.bytes(path),
      .status = static_cast<int>(line.number(line.text(own_status).empty() ? status : own_status)),
      .origin = read_origin(took_shortcut ? its_origin : line.text(origin)),
      .service = read_service(took_shortcut ? its_service : line.text(service)),
      .retries = retries_in(line),
      .connect_time = line.time(connect_ms),
      .response_time = line.time(response_ms),
      .total_time = line.time(total_ms).value_or(0s),
      .bytes_sent = line.number(bytes_sent),
      .why = line.bytes(why)};
  record.started = wall_time{std::chrono::milliseconds{line.number(end_ms)}}
                   - std::chrono::duration_cast<wall_time::duration>(record.total_time);
  if (line.number(server_port) > 0)
    record.endpoint = {std::string{line.text(server_address)},
                       static_cast<int>(line.number(server_port))};
  if (record.why.empty() && !line.text(handover).empty()
      && !line.text(termination).starts_with('C'))
    record.why = "the proxy has no room for another connection";
  explain_ending(record, line);
  return record;
}

} // namespace

std::string_view request_log_format() {
  return log_format;
}

std::string to_log_field(const rule_origin& origin) {
  // Short enough that the whole line fits in a datagram.
  constexpr std::size_t longest_name = 253;
  return fmt::format("{}/{}/{}/{}/{}", to_hex(origin.kind), to_hex(origin.route.ns),
                     to_hex(origin.route.name), origin.index,
                     to_hex(origin.name.substr(0, longest_name)));
}

std::string to_log_field(const service_port& target) {
  return fmt::format("{}/{}/{}", to_hex(target.service.ns), to_hex(target.service.name),
                     target.port);
}

std::optional<request_record> request_log_reader::read(std::string_view text) {
  using enum log_field;
  const log_line line{text.substr(0, text.find('\n'))};
  // An attempt that another follows has lost its number, and the client never sees its outcome.
  if (!line.is_whole() || line.number(attempt) == 0)
    return std::nullopt;
  const auto key = [&] { return request_key{line.number(deadline_ms), line.bytes(request_id)}; };
  if (!line.text(handover).empty() && line.time(connect_ms) && line.text(why).empty()) {
    const bool is_cut = line.text(termination) != "--" && has_passed_deadline(line);
    // The stream that keeps a request for its attempts may not be the last to end.
    return is_cut || line.text(handover) != "attempts" ? correction_for(key(), is_cut)
                                                       : std::nullopt;
  }
  auto record = record_of(line);
  if (line.number(deadline_ms) > 0 && record.why.empty() && record.bytes_sent > surely_sent_bytes)
    remember(key(), record);
  return record;
}

void request_log_reader::remember(request_key key, const request_record& record) {
  if (buffered_.size() == most_buffered)
    buffered_.erase(buffered_.begin());
  buffered_.emplace(std::move(key), record);
}

std::optional<request_record> request_log_reader::correction_for(const request_key& key,
                                                                 bool is_cut) {
  const auto found = buffered_.extract(key);
  if (!found || !is_cut)
    return std::nullopt;
  auto record = std::move(found.mapped());
  record.total_time = wall_time{std::chrono::milliseconds{key.first}} - record.started;
  record.why = timeout_passed;
  record.is_cut_short = true;
  record.is_correction = true;
  return record;
}

} // namespace troupe::haproxy
