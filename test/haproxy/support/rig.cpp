#include "test/haproxy/support/rig.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/regex.hpp"
#include "actors/rules/resolve/route_size.hpp"
#include "adapters/haproxy/runtime_api.hpp"
#include "adapters/system/system.hpp"
#include "messages/proxy/listener_header.hpp"
#include "test/support/filters.hpp"

#include <fmt/format.h>

#include <future>

namespace troupe::testing {
namespace {

std::string haproxy_program() {
  const auto provided = std::filesystem::absolute("build/tools/haproxy");
  return exists(provided) ? provided.string() : "haproxy";
}

/// Work is run by the thread that waits for it.
struct waiting_executor final : executor {
  void post(std::function<void()> work) override { next.set_value(std::move(work)); }
  void post_after(duration /*delay*/, std::function<void()> /*work*/) override {
    throw std::logic_error{"a reply sets no timer"};
  }

  std::promise<std::function<void()>> next;
};

task<done> store(reply<done> pending, std::optional<result<done>>* outcome) {
  *outcome = co_await pending;
  co_return done{};
}

result<done> wait_for(reply<done> pending) {
  const auto home = std::make_shared<waiting_executor>();
  auto resumption = home->next.get_future();
  std::optional<result<done>> outcome;
  auto waiting = store(std::move(pending), &outcome);
  waiting.start(home, nullptr);
  if (!outcome)
    resumption.get()();
  return *outcome;
}

void add_automata(proxy_entry& entry) {
  for (const auto& pattern : rules::patterns_in(entry.match)) {
    auto rule = *entry.rule;
    rule.automata[pattern] = rules::automaton_of(pattern);
    entry.rule = std::move(rule);
  }
}

constexpr std::string_view translator_sections = R"(
defaults
  mode http
  timeout connect 60s
  timeout client 60s
  timeout server 60s
listen to_server
  bind 127.0.0.1:{0} proto h2
  bind 127.0.0.1:{1} ssl crt {2} alpn h2,http/1.1
  bind 127.0.0.1:{6} ssl crt {2} ca-file {2} verify required
  http-request set-header came-by %[fc_http_major]/%[ssl_fc_sni]
  server a 127.0.0.1:{3}
listen to_proxy
  bind 127.0.0.1:{4}
  server proxy 127.0.0.1:{5} ssl verify none alpn h2
)";

} // namespace

std::string mark_of(const std::string& load_balancer_id, int port) {
  return fmt::format("{}:{}:secret", load_balancer_id, port);
}

std::string call::text() const {
  auto head = fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\n", method, target, host);
  if (!mark.empty())
    head += fmt::format("{}: {}\r\n", listener_header, mark);
  for (const auto& line : headers)
    head += line + "\r\n";
  if (!body.empty())
    head += fmt::format("Content-Length: {}\r\n", body.size());
  return head + "\r\n" + body;
}

bool echoes(connection& tunnel) {
  tunnel.send("ping\n");
  return tunnel.read_through("\n") == "ping\n";
}

proxy_backend to_service(const std::string& name, int weight) {
  return {upstream{{{"shop", name}, 80}}, weight};
}

proxy_rule rule_with(filter_list filters, const std::string& service) {
  return {std::move(filters), {to_service(service)}};
}

proxy_rule labelled(const std::string& label) {
  return rule_with({on_response({.set = {{"Rule", label}}})});
}

proxy_entry to_upstream(const std::string& prefix, const std::string& service, bool speaks_http2,
                        std::optional<proxy_trust> tls) {
  const upstream destination{{{"shop", service}, 80}, speaks_http2, std::move(tls)};
  return under(prefix, {.backends = {{destination}}});
}

proxy_entry under(const std::string& prefix, proxy_rule rule) {
  return {.match = {.path = prefix}, .rule = std::move(rule)};
}

bool eventually(const std::function<bool()>& is_so) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(20ms))
    if (is_so())
      return true;
  return false;
}

void witness::write(const log_entry& entry) {
  const std::scoped_lock lock{mutex_};
  log_ += entry.message + "\n";
}

void witness::record(const metric& family, const string_map& labels, double value) {
  std::string series{family.name};
  for (const auto& [name, label] : labels)
    series += " " + label;
  const std::scoped_lock lock{mutex_};
  counts_[series] = value + (family.what == metric::type::gauge ? 0 : counts_[series]);
}

int witness::count(const std::string& series) {
  const std::scoped_lock lock{mutex_};
  return static_cast<int>(counts_[series]);
}

std::string witness::log() {
  const std::scoped_lock lock{mutex_};
  return log_;
}

void witness::observe(const request_record& request) {
  const std::scoped_lock lock{mutex_};
  records_.push_back(request);
}

request_record witness::record_of(const std::string& path) {
  request_record latest{.why = "there is no record"};
  eventually([&] {
    const std::scoped_lock lock{mutex_};
    for (const auto& each : records_)
      latest = each.path == path ? each : latest;
    return latest.path == path;
  });
  return latest;
}

std::size_t witness::record_count() {
  const std::scoped_lock lock{mutex_};
  return records_.size();
}

rig::rig(std::size_t threads, std::size_t memory_limit) {
  set_certificate("proxy.test");
  set_endpoints("a", {a.port()});
  set_endpoints("b", {b.port()});
  engine =
      *haproxy::make_engine({.program = haproxy_program(),
                             .work_dir = folder.path() / "work",
                             .certificate_dir = folder.path(),
                             .address = fmt::format("127.0.0.1:{}", port),
                             .metrics_address = fmt::format("127.0.0.1:{}", metrics_port),
                             .threads = threads,
                             .memory_limit = memory_limit,
                             .on_request = [seen = seen](const auto& each) { seen->observe(each); },
                             .log = seen,
                             .meter = seen,
                             .on_fatal = [this] { has_died = true; }});
}

void rig::set_certificate(const std::string& hostname) const {
  const auto keys = self_signed("DNS:" + hostname);
  folder.write("tls.crt", keys.certificate);
  folder.write("tls.key", keys.key);
}

void rig::set_endpoints(const std::string& service, const std::vector<int>& ports,
                        const backend_tuning& tuning) {
  service_report report;
  for (const int each : ports)
    report.ready[80].insert({"127.0.0.1", each});
  report.tuning[80] = tuning;
  plan.services[{"shop", service}] = share(std::move(report));
}

void rig::set_table(const std::string& load_balancer_id, std::map<int, proxy_port> ports,
                    const std::string& source) {
  proxy_table table;
  table.sources = {source};
  for (auto& [number, each] : ports) {
    each.marks = {rules::digest_of_mark(mark_of(load_balancer_id, number))};
    std::ranges::for_each(each.entries, add_automata);
  }
  table.ports = std::move(ports);
  plan.tables[load_balancer_id] = share(std::move(table));
}

std::string rig::load() const {
  const auto loaded = wait_for(engine->load(plan));
  return loaded ? "" : to_string(loaded.error());
}

void rig::serve(std::vector<proxy_entry> entries) {
  set_table("lb", {{80, {.entries = std::move(entries)}}});
  if (const auto failure_message = load(); !failure_message.empty())
    throw std::runtime_error{failure_message + "\n" + seen->log()};
}

std::string rig::force_reload() {
  proxy_table table;
  table.sources = {"127.0.0.0/8"};
  const int target_port = free_port();
  table.ports[80].target_port = target_port;
  plan.tables[fmt::format("passed-{}", target_port)] = share(std::move(table));
  return load();
}

response rig::send(const call& request) const {
  return connection{port, true}.exchange(request.text());
}

std::map<std::string, int> rig::tally(const call& request, int times) const {
  std::map<std::string, int> counts;
  std::optional<connection> link;
  for (int sent = 0; sent < times; ++sent) {
    if (!link)
      link.emplace(port, true);
    const auto answer = link->exchange(request.text());
    ++counts[answer.status == 200 ? answer.header("server") : std::to_string(answer.status)];
    if (answer.header("connection") == "close")
      link.reset();
  }
  return counts;
}

int rig::reloads() const {
  return seen->count("troupe_fallback_reloads_total success");
}

std::string rig::ask_worker(const std::string& command) const {
  const auto answer = haproxy::ask(folder.path() / "work/worker.sock", command);
  if (!answer)
    throw std::runtime_error{to_string(answer.error())};
  return *answer;
}

bool rig::has_freed_streams() const {
  return eventually([this] {
    return std::ranges::all_of(split(ask_worker("show sess"), "\n"), [](const auto& line) {
      return line.find("fe=GLOBAL") != std::string::npos;
    });
  });
}

std::vector<int> rig::processes() const {
  std::vector<int> ids;
  const auto listing = haproxy::ask(folder.path() / "work/master.sock", "show proc");
  for (const auto& line : split(*listing, "\n"))
    if (!line.starts_with('#'))
      ids.push_back(std::stoi(line));
  return ids;
}

translator::translator(const rig& proxy) {
  const auto pem = proxy.folder.write("translator.pem", keys.certificate + keys.key);
  const auto file = proxy.folder.write(
      "translator.cfg", fmt::format(translator_sections, h2c_port, tls_port, pem, proxy.a.port(),
                                    client_port, proxy.port, mutual_tls_port));
  process = std::move(*haproxy::child_process::start({haproxy_program(), "-db", "-f", file},
                                                     [](const std::string& /*line*/) {}));
  if (!eventually([this] { return connection{tls_port, true}.has_peer_named("a.test"); }))
    throw std::runtime_error{"the second HAProxy did not start"};
}

} // namespace troupe::testing
