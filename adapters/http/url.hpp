#pragma once

#include "messages/base/result.hpp"

#include <vector>

namespace troupe::http {

std::string join_host_and_port(const std::string& host, const std::string& port);

using parameters = std::vector<std::pair<std::string, std::string>>;

/// Undoes percent-encoding. Text that is not validly encoded stays as it is.
std::string percent_decoded(const std::string& text);

/// The path as it is, and the query decoded as a form. A name with no `=` is left out.
std::pair<std::string, parameters> split_target(const std::string& target);

/// An absolute http or https URL, taken apart.
struct url {
  bool is_secure = true;
  /// The host is in lower case, and an IPv6 address without its brackets.
  std::string host;
  int port = 0;
  /// As the Host header has it.
  std::string authority;
  /// The path and query, encoded.
  std::string target;
  /// `user:password`, decoded.
  std::string credentials;

  static result<url> parse(const std::string& text);

  std::string host_and_port() const { return join_host_and_port(host, std::to_string(port)); }

  /// This URL's path, followed by `segments` and `query`. Each is encoded, so none can add to the
  /// URL's structure. A parameter with an empty value is left out.
  url below(const std::vector<std::string>& segments, const parameters& query = {}) const;
};

} // namespace troupe::http
