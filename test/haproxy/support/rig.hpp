#pragma once

// The real HAProxy under an engine, with two servers behind it.

#include "adapters/haproxy/child_process.hpp"
#include "adapters/haproxy/engine.hpp"
#include "test/haproxy/support/wire.hpp"
#include "test/unit/support/fixtures.hpp"

namespace troupe::testing {

std::string mark_of(const std::string& load_balancer_id, int port);

/// What OCI would send on, from port 80 of the load balancer `lb`.
struct call {
  std::string target = "/";
  /// Whole lines.
  std::vector<std::string> headers;
  std::string host = "shop.test";
  std::string method = "GET";
  /// Empty leaves the header out.
  std::string mark = mark_of("lb", 80);
  /// One line, or nothing.
  std::string body;

  std::string text() const;
};

/// These wait for `echo_server::release`, and open a tunnel.
inline const call held{"/", {"Hold: yes", "Respond: Connection: close"}};
inline const call upgrade{"/",
                          {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
                           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="}};

bool echoes(connection& tunnel);

/// Port 80 of a Service.
proxy_backend to_service(const std::string& name, int weight = 1);
proxy_rule rule_with(filter_list filters, const std::string& service = "a");
/// It goes to the Service `a`, and its responses have this in `Rule`.
proxy_rule labelled(const std::string& label);
proxy_entry under(const std::string& prefix, proxy_rule rule);
proxy_entry to_upstream(const std::string& prefix, const std::string& service, bool speaks_http2,
                        std::optional<proxy_trust> tls = {});

/// Asks again and again, for a minute at most.
bool eventually(const std::function<bool()>& is_so);

/// Remembers what the engine has logged and counted.
class witness final : public logger, public metrics {
public:
  void write(const log_entry& entry) override;
  void record(const metric& family, const string_map& labels, double value) override;
  void forget(const metric& /*family*/, const string_map& /*labels*/) override {}

  /// By a counter's name, followed by its labels' values.
  int count(const std::string& series);
  std::string log();

  void observe(const request_record& request);
  /// Waits for the records of the requests for that path, and returns the latest.
  request_record record_of(const std::string& path);
  std::size_t record_count();

private:
  std::mutex mutex_;
  std::map<std::string, double> counts_;
  std::string log_;
  std::vector<request_record> records_;
};

struct rig {
  explicit rig(std::size_t threads = 2, std::size_t memory_limit = std::size_t{1} << 30U);

  void set_certificate(const std::string& hostname) const;
  /// Each is a port on loopback.
  void set_endpoints(const std::string& service, const std::vector<int>& ports,
                     const backend_tuning& tuning = {});
  void set_table(const std::string& load_balancer_id, std::map<int, proxy_port> ports,
                 const std::string& source = "127.0.0.0/8");
  /// Loads `plan`. Returns why that failed, or nothing.
  std::string load() const;
  /// Loads these as port 80 of `lb`, and throws if that fails.
  void serve(std::vector<proxy_entry> entries);
  /// Makes HAProxy start a new worker, by passing one more port through. Returns as `load` does.
  std::string force_reload();

  /// On a new connection.
  response send(const call& request) const;
  /// How often each answer came: a server's name, or else a status.
  std::map<std::string, int> tally(const call& request, int times) const;
  int reloads() const;
  std::string ask_worker(const std::string& command) const;
  /// Waits until the worker holds no stream of a request.
  bool has_freed_streams() const;
  /// The master, the worker that serves, and then the old ones.
  std::vector<int> processes() const;

  scratch_folder folder;
  echo_server a{"a"};
  echo_server b{"b"};
  int port = free_port();
  int metrics_port = free_port();
  std::shared_ptr<witness> seen = std::make_shared<witness>();
  std::atomic<bool> has_died = false;
  /// At first it has the Services `a` and `b`, each with the server of that name.
  proxy_plan plan;
  std::shared_ptr<haproxy::engine> engine;
};

/// A second HAProxy, for the protocols that `connection` and `echo_server` do not speak.
struct translator {
  explicit translator(const rig& proxy);

  /// For `a.test`.
  pem_pair keys = self_signed("DNS:a.test");
  /// These two lead to the server `a`, and tell it the HTTP version and the SNI in `Came-By`.
  int h2c_port = free_port();
  int tls_port = free_port();
  /// So does this one, for a client that shows `keys`.
  int mutual_tls_port = free_port();
  /// Takes HTTP/1.1 in the clear, and leads to the proxy by HTTP/2.
  int client_port = free_port();
  std::unique_ptr<haproxy::child_process> process;
};

} // namespace troupe::testing
