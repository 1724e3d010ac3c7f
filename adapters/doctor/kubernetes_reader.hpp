#pragma once

#include "adapters/http/event_loop.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/kubernetes/session.hpp"

namespace troupe::doctor {

/// The API server's JSON, for what the controller's own codecs leave out. Its calls block.
class kubernetes_reader {
public:
  using path = std::vector<std::string>;

  static result<std::unique_ptr<kubernetes_reader>> connect(const kubernetes::access& how,
                                                            std::string user_agent);

  kubernetes_reader(const kubernetes::access& how,
                    http::renewing<kubernetes::identity>::fetch_function source,
                    std::string user_agent);
  kubernetes_reader(const kubernetes_reader&) = delete;
  kubernetes_reader& operator=(const kubernetes_reader&) = delete;
  ~kubernetes_reader() { loop_.stop(); }

  const http::url& server() const { return api_.server(); }

  result<json::document> get(const path& where, const http::parameters& query = {});

  /// Sends the queries all at once.
  std::vector<result<json::document>> get_each(const path& where,
                                               const std::vector<http::parameters>& queries);

  /// Posts reviews, all at once. The API server answers each and stores none.
  std::vector<result<json::document>> review(const path& where,
                                             const std::vector<json::object>& reviews);

private:
  reply<http::response> start(http::request sent);
  std::vector<result<json::document>> finish(const std::vector<reply<http::response>>& pending);

  http::event_loop loop_;
  kubernetes::session api_;
  std::string user_agent_;
};

} // namespace troupe::doctor
