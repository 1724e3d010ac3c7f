#pragma once

#include "adapters/cli/connect.hpp"
#include "adapters/http/blocking.hpp"
#include "adapters/plan/plan.hpp"

namespace troupe::cli {

/// The cluster and OCI, for a command that reads them once. Its calls block.
class live_reader {
public:
  explicit live_reader(const config::settings& given, duration oci_timeout = 30s)
      : given_(given), oci_timeout_(oci_timeout) {}
  live_reader(const live_reader&) = delete;
  live_reader& operator=(const live_reader&) = delete;
  ~live_reader() { loop_.stop(); }

  /// Returns the namespace of the kubeconfig's context.
  result<std::string> connect();

  /// `on_kind`, if set, is told before each kind is listed.
  result<plan::live_state> read(const std::vector<const kind*>& kinds,
                                const std::function<void(const kind&)>& on_kind = {});

  /// OCI's credentials are needed only from the first call of this.
  const result<oci::clouds>& clouds();

  const http::event_loop& loop() const { return loop_; }

private:
  result<done> list_everywhere(const kind& type, object_map& into);
  result<done> list(const scope& where, object_map& into);
  result<shared<object>> fetch(const kind& type, const object_key& key);
  plan::cloud_reader reader_of(std::shared_ptr<oci::cloud> oci::clouds::* member);
  plan::edge_reader edge_reader();

  /// One call of a port, made to block.
  template <class Port, class T, class... Ids>
  std::function<result<T>(const Ids&...)> reading(auto port_in, reply<T> (Port::*call)(Ids...)) {
    return [this, port_in, call](const Ids&... ids) -> result<T> {
      if (!clouds())
        return clouds().error();
      return http::wait_for(loop_, (*port_in(*clouds()).*call)(ids...));
    };
  }

  const config::settings& given_;
  duration oci_timeout_;
  http::event_loop loop_;
  std::shared_ptr<cluster> api_;
  std::optional<result<oci::clouds>> clouds_;
  std::vector<std::string> namespaces_;
};

/// What a plan takes from the settings. It has no input yet.
plan::plan_request plan_request_from(const config::settings& given);

} // namespace troupe::cli
