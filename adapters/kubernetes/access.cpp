#include "adapters/kubernetes/access.hpp"

#include "adapters/system/base64.hpp"
#include "adapters/system/spelling.hpp"
#include "adapters/yaml/field.hpp"
#include "adapters/yaml/parsers.hpp"

namespace troupe::kubernetes {
namespace {

namespace fs = std::filesystem;

/// Thrown only within this file, where a dozen steps can fail and each ends the same way.
struct unusable : std::runtime_error {
  using runtime_error::runtime_error;
};

template <class T>
T required(result<T> attempt, const std::string& what) {
  if (!attempt)
    throw unusable{what + ": " + attempt.error().message};
  return std::move(*attempt);
}

std::string near_line(const yaml::bad_input& wrong) {
  return ", near line " + std::to_string(wrong.line);
}

/// A cluster, user or context, and the folder that its relative paths start from.
struct entry {
  entry(yaml::field its_fields, fs::path its_folder)
      : fields(std::move(its_fields)), folder(std::move(its_folder)) {
    if (fields && !fields.is(yaml::node::shape::map))
      fields.reject("must be a map");
  }

  yaml::field fields;
  fs::path folder;

  std::string text(const std::string& key) const { return fields[key].as_text(); }

  fs::path path(const std::string& key) const {
    return text(key).empty() ? fs::path{} : folder / text(key);
  }

  /// Either inline, under `key-data`, or in the file that `key` names.
  std::string content(const std::string& key) const {
    if (const auto encoded = text(key + "-data"); !encoded.empty())
      return required(from_base64(encoded), key + "-data");
    return text(key).empty() ? "" : required(read_file(path(key)), key);
  }
};

/// Several files, merged as kubectl does: the first to define a name wins.
class kubeconfig {
public:
  void add(const fs::path& file) {
    const auto content = required(read_file(file), "kubeconfig");
    try {
      for (auto& document : yaml::parse_yaml(content, yaml::scalars::as_written)) {
        files_.emplace_back(yaml::field{document}, fs::absolute(file).parent_path());
        documents_.push_back(std::move(document));
      }
    } catch (const yaml::bad_input& wrong) {
      throw unusable{file.string() + " is not valid YAML" + near_line(wrong)};
    }
  }

  std::string current_context() const {
    for (const auto& file : files_)
      if (auto name = file.text("current-context"); !name.empty())
        return name;
    throw unusable{"the kubeconfig has no current-context; choose one with --context"};
  }

  entry find(const std::string& what, const std::string& name) const {
    std::vector<std::string> others;
    for (const auto& file : files_)
      for (const auto& item : file.fields[what + "s"].as_list()) {
        if (item["name"].as_text() == name)
          return {item[what], file.folder};
        others.push_back(item["name"].as_text());
      }
    throw unusable{"the kubeconfig has no " + what + " named \"" + name + "\""
                   + suggestion(name, views_of(others))};
  }

private:
  /// The fields point into these.
  std::vector<yaml::entry> documents_;
  std::vector<entry> files_;
};

exec_plugin read_plugin(const entry& exec) {
  if (exec.text("interactiveMode") == "Always")
    throw unusable{"the exec plugin needs a terminal (interactiveMode: Always)"};
  exec_plugin plugin{.api_version = exec.text("apiVersion"),
                     .wants_cluster_info = exec.fields["provideClusterInfo"].as_boolean()};
  const auto program = exec.text("command");
  const bool is_path = program.find('/') != std::string::npos;
  plugin.program.words.push_back(is_path ? exec.path("command").string() : program);
  for (const auto& argument : exec.fields["args"].as_list())
    plugin.program.words.push_back(argument.as_text());
  for (const auto& variable : exec.fields["env"].as_list())
    plugin.program.variables[variable["name"].as_text()] = variable["value"].as_text();
  return plugin;
}

void read_user(const entry& user, access& into) {
  for (const auto* key : {"auth-provider", "username", "as"})
    if (user.fields[key])
      throw unusable{std::string{"the kubeconfig's user has \""} + key
                     + "\", which is not supported; use a token, a client certificate or exec"};
  into.token = trimmed(user.text("token"));
  into.token_file = user.path("tokenFile");
  into.tls.client_certificate = user.content("client-certificate");
  into.tls.client_key = user.content("client-key");
  if (const auto exec = user.fields["exec"])
    into.plugin = read_plugin({exec, user.folder});
}

void read_cluster(const entry& cluster, access& into) {
  into.server = required(http::url::parse(cluster.text("server")), "the cluster's server");
  into.tls.trusted_certificates = cluster.content("certificate-authority");
  into.tls.server_name = cluster.text("tls-server-name");
  into.tls.skips_verification = cluster.fields["insecure-skip-tls-verify"].as_boolean();
  if (const auto proxy = cluster.text("proxy-url"); !proxy.empty())
    into.proxies = required(http::proxy_rules::through(proxy), "proxy-url");
}

void read_kubeconfig(const std::vector<std::string>& files, const std::string& context_name,
                     access& into) {
  kubeconfig merged;
  for (const auto& file : files)
    if (files.size() == 1 || fs::exists(file))
      merged.add(file);
  const auto context =
      merged.find("context", context_name.empty() ? merged.current_context() : context_name);
  read_cluster(merged.find("cluster", context.text("cluster")), into);
  if (!context.text("user").empty())
    read_user(merged.find("user", context.text("user")), into);
  if (!context.text("namespace").empty())
    into.ns = context.text("namespace");
}

void read_service_account(const fs::path& folder, const environment& variables, access& into) {
  const auto address = http::join_host_and_port(variables("KUBERNETES_SERVICE_HOST"),
                                                variables("KUBERNETES_SERVICE_PORT"));
  into.server = required(http::url::parse("https://" + address),
                         "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");
  into.tls.trusted_certificates = required(read_file(folder / "ca.crt"), "the service account");
  into.ns = trimmed(required(read_file(folder / "namespace"), "the service account"));
  into.token_file = folder / "token";
}

} // namespace

result<access> find_access(const access_request& request, const environment& variables) {
  try {
    access found;
    found.proxies = required(http::proxy_rules::from(variables), "the environment");
    auto files = request.kubeconfig.empty() ? split(variables("KUBECONFIG"), ":")
                                            : std::vector{request.kubeconfig};
    if (files.empty() && !variables("KUBERNETES_SERVICE_HOST").empty()) {
      read_service_account(request.service_account, variables, found);
      return found;
    }
    if (files.empty())
      files.push_back(variables("HOME") + "/.kube/config");
    read_kubeconfig(files, request.context, found);
    return found;
  } catch (const unusable& wrong) {
    return failure{fault::rejected, wrong.what()};
  } catch (const yaml::bad_input& wrong) {
    return failure{fault::rejected,
                   "the kubeconfig has a field of the wrong type" + near_line(wrong)};
  }
}

} // namespace troupe::kubernetes
