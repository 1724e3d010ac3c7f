#pragma once

#include "messages/base/log.hpp"
#include "messages/base/result.hpp"
#include "messages/base/time.hpp"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace troupe::config {

enum class oci_credentials : std::uint8_t { config_file, instance_principal, workload_identity };

inline const std::string default_console_address = "127.0.0.1:8090";
inline const std::string default_controller_name = "oke-gateway-api.jenyay.io/load-balancer";
inline const std::string default_network_controller_name =
    "oke-gateway-api.jenyay.io/network-load-balancer";

enum class logged_requests : std::uint8_t { none, errors, all };

/// The settings of `troupe start`. Their defaults are in `catalogue()`.
struct settings {
  /// If unset, it is on unless EC2 is enabled and OCI is not set up.
  std::optional<bool> enables_gateway;
  bool enables_ec2 = false;
  int ec2_launch_rate = 0;
  std::string aws_endpoint;

  std::string controller_name;
  std::string network_controller_name;
  bool takes_over = false;
  std::string resource_prefix;
  duration drift_interval{};
  std::string pod_selector;

  /// If unset, the controller has no proxy, an offline plan assumes one, and a live plan looks.
  std::optional<bool> has_fallback;
  std::string fallback_service;
  std::string proxy_address;
  /// Empty if it is off.
  std::string proxy_metrics_address;
  std::string proxy_certificate_dir;
  std::string proxy_work_dir;
  duration proxy_drain_time{};
  logged_requests proxy_access_log = logged_requests::errors;
  /// 0 for the container's limit.
  int proxy_memory_mib = 0;
  std::string haproxy;

  std::string kubeconfig;
  std::string context;
  std::string service_account_dir;
  std::vector<std::string> namespaces;
  duration watch_timeout{};

  oci_credentials oci_auth = oci_credentials::config_file;
  std::string oci_config_file;
  std::string oci_profile;
  std::string oci_region;
  std::string oci_endpoint;
  std::string oci_network_endpoint;
  std::string oci_certificates_endpoint;
  std::string oci_waf_endpoint;
  std::string oci_logging_endpoint;
  int oci_rate_limit = 0;
  std::string oci_ca_file;
  std::string oci_metadata_url;
  std::string oci_auth_url;
  std::string oci_workload_identity_url;

  std::string replica_name;
  std::string lease_namespace;
  std::string lease_name;
  duration lease_duration{};
  duration renew_deadline{};
  duration retry_period{};

  /// Empty if the console is off.
  std::string console_address;
  std::string console_token_file;
  bool console_actions = false;

  std::string metrics_address;
  log_level least_logged = log_level::info;
  bool logs_json = false;
  int threads = 0;
};

struct parser {
  /// Stores a value, or says what the value should have been.
  std::function<std::string(const std::string& text, settings& into)> store;
  /// The usual spellings, if the value comes from a fixed list.
  std::vector<std::string> choices;
};

struct setting {
  /// The flag without its dashes, which is also its key in a settings file.
  std::string name;
  std::string default_value;
  std::string description;
  parser parse;
  /// `troupe plan` and `troupe explain` take it too.
  bool bears_on_plans = false;

  /// The setting's flag alone means true.
  bool is_switch() const { return default_value == "false" || default_value == "auto"; }

  /// The setting's environment variable, such as `TROUPE_DRIFT_INTERVAL`.
  std::string variable() const;
};

/// Every setting, in the order of the reference page.
const std::vector<setting>& catalogue();

struct sources {
  /// The flags' values, by the setting's name.
  std::map<std::string, std::string> flags;
  std::function<std::string(const std::string& variable)> variables;
  /// YAML, and its name for errors.
  std::string file_content;
  std::string file_name;
};

/// A flag wins over a variable, and that over the file. An error names the value and its source.
result<settings> resolve(const sources& given);

/// A warning for each of these variables that is nearly a setting's, and so was not read.
std::vector<std::string> misspelt_variables(const std::vector<std::string>& names);

/// The reference page, in Markdown.
std::string reference_page();

} // namespace troupe::config
