#pragma once

#include "adapters/haproxy/runtime_api.hpp"
#include "messages/base/key_pair.hpp"
#include "messages/base/object.hpp"

#include <set>

namespace troupe::haproxy {

struct certificate {
  secret_text pem;
  /// The list that has it, if a passed port shows it.
  std::string list;
  /// The name that it is shown for. It is empty for a port's default, which only a reload can add
  /// or remove.
  std::string hostname;
  bool is_for_backends = false;

  bool operator==(const certificate&) const = default;
};

using certificates_by_file = std::map<std::string, certificate>;
/// For a certificate that is shown to backends, by its name in the table.
std::string client_certificate_file(const std::string& name);

/// In PEM.
using authorities_by_file = std::map<std::string, boxed<std::string>>;

/// One worker's certificates and authorities, which it keeps as wanted through the runtime API.
class tls_store {
public:
  /// For a worker that is to start with these.
  tls_store(certificates_by_file certificates, authorities_by_file authorities);

  void add_files(string_map& files) const;

  /// Adds the certificate, or replaces it.
  result<done> put(const std::string& file, const certificate& wanted, const runtime_api& api);
  result<done> remove_all_but(const certificates_by_file& wanted, const runtime_api& api);

  /// Whether the authorities are held already, or are small enough for the runtime API.
  bool can_take(const std::string& file, const boxed<std::string>& pem) const;
  /// A file's name follows from its content, so none is ever replaced.
  result<done> put_authorities(const std::string& file, const boxed<std::string>& pem,
                               const runtime_api& api);
  /// For what upstreams use. HAProxy keeps those that some server still has.
  void sweep(const authorities_by_file& authorities, const certificates_by_file& certificates,
             const runtime_api& api);

private:
  certificates_by_file certificates_;
  authorities_by_file authorities_;
  /// HAProxy reads such a file at its start only if some server names it, and a Service may have no
  /// endpoint.
  std::set<std::string> perhaps_unread_;
};

} // namespace troupe::haproxy
