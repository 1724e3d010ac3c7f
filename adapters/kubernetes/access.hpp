#pragma once

// Where the API server is, and how to prove who we are.

#include "adapters/http/proxy.hpp"
#include "adapters/http/tls.hpp"

namespace troupe::kubernetes {

/// A kubeconfig's `exec`: a program that prints credentials, as OKE's kubeconfig uses.
struct exec_plugin {
  command program;
  std::string api_version;
  bool wants_cluster_info = false;
};

struct access {
  http::url server;
  http::tls_options tls;
  http::proxy_rules proxies;
  std::string token;
  std::filesystem::path token_file;
  std::optional<exec_plugin> plugin;
  /// The pod's, or the context's.
  std::string ns = "default";
};

struct access_request {
  /// If empty: `KUBECONFIG`, then the pod's service account, then `~/.kube/config`.
  std::string kubeconfig;
  std::string context;
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

result<access> find_access(const access_request& request, const environment& variables);

} // namespace troupe::kubernetes
