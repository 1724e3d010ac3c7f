#include "config/parsers.hpp"

#include <set>

namespace troupe::config {
namespace {

const std::string dns_label = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const std::string dns_name = dns_label + "(\\." + dns_label + ")*";

parser url_or_nothing(std::string settings::* field) {
  return text_matching(field, "([Hh][Tt][Tt][Pp][Ss]?://.+)?", "an http or https URL");
}

std::vector<setting> gateway_settings() {
  const auto controller_name = dns_name + "/[-A-Za-z0-9/._~%!$&'()*+,;=:]+";
  const std::string domain_and_path = "a domain and a path, such as example.com/load-balancer";
  return {
      {"controller-name", default_controller_name,
       "The controllerName of the GatewayClasses that get a load balancer.",
       text_matching(&settings::controller_name, controller_name, domain_and_path)},
      {"network-controller-name", "",
       "The same for network load balancers. If unset: " + default_network_controller_name
           + ", unless controller-name is changed, when there are none.",
       text_matching(&settings::network_controller_name, "(" + controller_name + ")?",
                     domain_and_path)},
      {"take-over", "false", "Takes over the Gateways of oke-gateway-api, once that has stopped.",
       true_or_false(&settings::takes_over)},
      {"resource-prefix", "troupe",
       "Starts the names of listeners, policies and backend sets, and marks them as this "
       "installation's. Two installations that share a load balancer need different prefixes. "
       "After a change, what has the old prefix counts as someone else's.",
       text_matching(&settings::resource_prefix, "[a-z][a-z0-9]{0,11}",
                     "up to 12 lower-case letters and digits, starting with a letter")},
      {"drift-interval", "60s",
       "How often each idle load balancer and EC2 instance is read, to repair drift. 0 turns that "
       "off.",
       duration_from(&settings::drift_interval, 0s)},
  };
}

std::vector<setting> fallback_settings() {
  return {
      {"fallback", "auto",
       "Sends what OCI cannot serve to the fallback proxy: true, false, or auto. For `start`, auto "
       "is false. For `plan` and `explain` it is true, as in the chart, and with --live they look "
       "whether the proxy is installed.",
       true_false_or_auto(&settings::has_fallback)},
      {"fallback-service", "troupe-fallback",
       "The proxy's Service, in Troupe's own namespace. The Secret with its certificate, and the "
       "ConfigMap with its grants, have the "
       "same name.",
       text_matching(&settings::fallback_service, dns_label, "the name of a Service")},
      {"proxy-address", ":8443", "For `troupe fallback`: where OCI connects.",
       address(&settings::proxy_address)},
      {"proxy-metrics-address", ":8404",
       "For `troupe fallback`: where HAProxy serves its own /metrics, or off.",
       address_or_off(&settings::proxy_metrics_address)},
      {"proxy-certificate-dir", "/etc/troupe/fallback",
       "For `troupe fallback`: where tls.crt and tls.key of that Secret are mounted.",
       any_text(&settings::proxy_certificate_dir)},
      {"proxy-work-dir", "/run/troupe",
       "For `troupe fallback`: a folder for HAProxy's configuration and sockets.",
       any_text(&settings::proxy_work_dir)},
      {"proxy-drain-time", "60s",
       "For `troupe fallback`: the least time that it goes on serving after SIGTERM. It serves for "
       "up to 10 minutes more while OCI has yet to drain it.",
       duration_from(&settings::proxy_drain_time, 0s)},
      {"proxy-access-log", "errors",
       "For `troupe fallback`: which requests are logged on stdout: errors, all or none.",
       one_of(&settings::proxy_access_log, {{"errors", logged_requests::errors},
                                            {"all", logged_requests::all},
                                            {"none", logged_requests::none}})},
      {"proxy-memory-mib", "0",
       "For `troupe fallback`: the memory to stay within, in MiB. 0 takes the container's limit, "
       "or with none half of the machine's memory.",
       integer_between(&settings::proxy_memory_mib, 0, 1'048'576)},
      {"haproxy", "haproxy", "For `troupe fallback`: the program.", any_text(&settings::haproxy)},
  };
}

std::vector<setting> module_settings() {
  return {
      {"enable-gateway", "auto",
       "Serves the Gateway API: true, false, or auto, which is true unless EC2 is enabled and "
       "there is no OCI config file to use.",
       true_false_or_auto(&settings::enables_gateway)},
      {"enable-ec2", "false", "Manages Ec2Instance objects.",
       true_or_false(&settings::enables_ec2)},
      {"ec2-launch-rate", "2",
       "Launches per second in each region, after a burst of 5. Match it to the account's limit.",
       integer_between(&settings::ec2_launch_rate, 1, 1000)},
      {"aws-endpoint", "", "EC2's URL, in place of $AWS_ENDPOINT_URL and each region's.",
       url_or_nothing(&settings::aws_endpoint)},
  };
}

std::vector<setting> kubernetes_settings() {
  return {
      {"kubeconfig", "",
       "The kubeconfig file. If unset: $KUBECONFIG, the pod's service account, then "
       "~/.kube/config.",
       any_text(&settings::kubeconfig)},
      {"context", "", "The kubeconfig's context. If unset, its current one.",
       any_text(&settings::context)},
      {"service-account-dir", "/var/run/secrets/kubernetes.io/serviceaccount",
       "Where the pod's service account is mounted.", any_text(&settings::service_account_dir)},
      {"namespaces", "",
       "The namespaces to watch, separated by commas; Troupe's own is added. If unset, all. "
       "A route in a namespace that is not watched is not served.",
       names_matching(&settings::namespaces, dns_label,
                      "names of namespaces, separated by commas")},
      {"pod-selector", "",
       "A label selector for the Pods that have Troupe's readiness gate. If unset, all running "
       "Pods are watched, and those without it are dropped as they arrive.",
       any_text(&settings::pod_selector)},
      {"watch-timeout", "10s",
       "A watch is renewed after between this and twice this, and counts as dead 5 s later.",
       duration_from(&settings::watch_timeout, 1s)},
  };
}

std::vector<setting> oci_settings() {
  return {
      {"oci-auth", "config-file",
       "config-file (an API key or a session token), instance-principal or workload-identity.",
       one_of<oci_credentials>(&settings::oci_auth,
                               {{"config-file", oci_credentials::config_file},
                                {"instance-principal", oci_credentials::instance_principal},
                                {"workload-identity", oci_credentials::workload_identity}})},
      {"oci-config-file", "", "OCI's config file. If unset: ~/.oci/config, then $OCI_CONFIG_FILE.",
       any_text(&settings::oci_config_file)},
      {"oci-profile", "DEFAULT", "The profile in that file.", any_text(&settings::oci_profile)},
      {"oci-region", "",
       "Such as us-ashburn-1. If unset: that of the credentials, then $OCI_REGION.",
       any_text(&settings::oci_region)},
      {"oci-endpoint", "", "The Load Balancer API's URL, in place of the region's.",
       url_or_nothing(&settings::oci_endpoint)},
      {"oci-network-endpoint", "",
       "The Network Load Balancer API's URL. If unset: oci-endpoint, then the region's.",
       url_or_nothing(&settings::oci_network_endpoint)},
      {"oci-certificates-endpoint", "",
       "The Certificates Management API's URL. If unset: oci-endpoint, then the region's.",
       url_or_nothing(&settings::oci_certificates_endpoint)},
      {"oci-waf-endpoint", "", "The WAF API's URL. If unset: oci-endpoint, then the region's.",
       url_or_nothing(&settings::oci_waf_endpoint)},
      {"oci-logging-endpoint", "",
       "The Logging Management API's URL. If unset: oci-endpoint, then the region's.",
       url_or_nothing(&settings::oci_logging_endpoint)},
      {"oci-rate-limit", "20",
       "Requests a second to OCI, after a burst of as many. Load balancers take turns, and drift "
       "checks begin at no more than half this rate. 0 sets no limit.",
       integer_between(&settings::oci_rate_limit, 0, 1000)},
      {"oci-ca-file", "",
       "The certificates to trust for OCI, in PEM. If unset: $OCI_DEFAULT_CERTS_PATH, then the "
       "system's.",
       any_text(&settings::oci_ca_file)},
      {"oci-metadata-url", "",
       "For instance-principal: the metadata service, up to /opc/v2. If unset: "
       "$OCI_METADATA_BASE_URL, then the instance's own.",
       url_or_nothing(&settings::oci_metadata_url)},
      {"oci-auth-url", "",
       "For instance-principal: the identity service's URL, in place of the region's.",
       url_or_nothing(&settings::oci_auth_url)},
      {"oci-workload-identity-url", "",
       "For workload-identity: the token exchange's URL, in place of port 12250 of the API server.",
       url_or_nothing(&settings::oci_workload_identity_url)},
  };
}

std::vector<setting> election_settings() {
  return {
      {"replica-name", "",
       "Starts this replica's identity in the Lease. If unset: $POD_NAME, then the host's name.",
       any_text(&settings::replica_name)},
      {"lease-namespace", "",
       "Troupe's own namespace, which holds the Lease. If unset: $POD_NAMESPACE, then that of the "
       "service account or the kubeconfig's context.",
       text_matching(&settings::lease_namespace, "(" + dns_label + ")?",
                     "the name of a namespace")},
      {"lease-name", "troupe", "The Lease's name.",
       text_matching(&settings::lease_name, dns_name, "a Kubernetes name")},
      {"lease-duration", "15s",
       "How long standbys wait after the leader's last renewal. Whole seconds.",
       duration_from(&settings::lease_duration, 1s)},
      {"renew-deadline", "10s",
       "How long the leader goes on writing after it sent its last good renewal.",
       duration_from(&settings::renew_deadline, 100ms)},
      {"retry-period", "2s", "How often the leader renews the Lease.",
       duration_from(&settings::retry_period, 10ms)},
  };
}

std::vector<setting> console_settings() {
  return {
      {"console-address", default_console_address,
       "Where the console is served, or off. Any address but a loopback one needs a token.",
       address_or_off(&settings::console_address)},
      {"console-token-file", "",
       "Holds the bearer token that the console's API then demands, of at least 16 characters. It "
       "is read for each request.",
       any_text(&settings::console_token_file)},
      {"console-actions", "false", "true lets the console reconcile and restart actors.",
       true_or_false(&settings::console_actions)},
  };
}

std::vector<setting> process_settings() {
  return {
      {"metrics-address", ":8080",
       "Where /healthz, /readyz and /metrics are served. With no host, on every address.",
       address(&settings::metrics_address)},
      {"log-level", "info", "debug, info, warning (or warn) or error.",
       one_of<log_level>(&settings::least_logged, {{"debug", log_level::debug},
                                                   {"info", log_level::info},
                                                   {"warn", log_level::warning},
                                                   {"warning", log_level::warning},
                                                   {"error", log_level::error}})},
      {"log-format", "text", "text or json.",
       one_of<bool>(&settings::logs_json, {{"text", false}, {"json", true}})},
      {"threads", "0", "How many threads run actors. 0 follows the container's CPU limit.",
       integer_between(&settings::threads, 0, 256)},
  };
}

} // namespace

const std::vector<setting>& catalogue() {
  static const auto all = [] {
    std::vector<setting> joined;
    for (const auto& group :
         {gateway_settings(), fallback_settings(), module_settings(), kubernetes_settings(),
          oci_settings(), election_settings(), console_settings(), process_settings()})
      joined.insert(joined.end(), group.begin(), group.end());
    const std::set<std::string> for_plans{
        "controller-name", "network-controller-name", "take-over",  "resource-prefix", "kubeconfig",
        "context",         "service-account-dir",     "namespaces", "lease-namespace", "fallback"};
    for (auto& each : joined)
      each.bears_on_plans = each.name.starts_with("oci-") || for_plans.contains(each.name);
    return joined;
  }();
  return all;
}

} // namespace troupe::config
