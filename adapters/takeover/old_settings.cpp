#include "adapters/takeover/old_settings.hpp"

#include "config/parsers.hpp"

namespace troupe::takeover {
namespace {

failure replaced(const std::string& old_name, const std::string& advice) {
  return {fault::rejected, old_name + " is oke-gateway-api's; " + advice};
}

/// What the old variables say in place of one of Troupe's. Empty if nothing.
std::string old_value_of(const std::string& name,
                         const decltype(config::sources::variables)& variables) {
  const auto either = [&](const char* one, const char* other) {
    return variables(one).empty() ? variables(other) : variables(one);
  };
  if (name == "TROUPE_DRIFT_INTERVAL")
    return variables("APP_RECONCILE_DRIFT_INTERVAL");
  if (name == "TROUPE_LOG_LEVEL")
    return either("APP_DEFAULTLOGLEVEL", "APP_LOG_LEVEL");
  const bool logs_json = config::parse_boolean(either("APP_JSONLOGS", "APP_JSON_LOGS")) == true;
  return name == "TROUPE_LOG_FORMAT" && logs_json ? "json" : "";
}

bool takes_a_value(const std::string& flag) {
  return flag == "-l" || flag == "--log-level" || flag == "-e" || flag == "--env"
         || flag == "--logs-file";
}

/// Troupe's flag for one of the old controller's, or empty if it needs no replacement.
result<std::string> translate_flag(const std::string& flag, const std::string& value) {
  if (flag == "--noop")
    return replaced(flag,
                    "to check the set-up without writing, run `troupe plan --live --take-over`");
  if (flag == "--logs-file")
    return replaced(flag, "Troupe logs to stderr, in the form that --log-format names");
  if (flag == "--json-logs")
    return std::string{config::parse_boolean(value) == false ? "--log-format=text"
                                                             : "--log-format=json"};
  // Its profiles only chose between a kubeconfig and the service account, which Troupe finds
  // itself.
  if (flag == "-e" || flag == "--env")
    return std::string{};
  return "--log-level=" + value;
}

std::optional<failure> check_variables(const config::sources& given) {
  const auto is = [&](const std::string& name, bool value) {
    return config::parse_boolean(given.variables(name)) == value;
  };
  if (!given.variables("APP_GRACEFULSHUTDOWNTIMEOUT").empty())
    return replaced(
        "APP_GRACEFULSHUTDOWNTIMEOUT",
        "Troupe always stops within 5 s, inside the pod's terminationGracePeriodSeconds");
  for (const auto* name : {"APP_K8SAPI_NOOP", "APP_OCIAPI_NOOP"})
    if (is(name, true))
      return replaced(name, "to write nothing, run `troupe plan --live --take-over`");
  for (const std::string kind :
       {"GATEWAYCLASS", "GATEWAY", "NETWORKLOADBALANCERGATEWAY", "HTTPROUTE", "GRPCROUTE",
        "TLSROUTE", "TCPROUTE", "UDPROUTE", "BACKENDTLSPOLICY"})
    if (is("APP_FEATURES_RECONCILE" + kind, false))
      return replaced(
          "APP_FEATURES_RECONCILE" + kind,
          "Troupe serves each kind whose CRD is installed, and --namespaces limits where");
  return std::nullopt;
}

} // namespace

result<std::vector<std::string>> translate_flags(std::vector<std::string> words) {
  std::vector<std::string> kept;
  std::vector<std::pair<std::string, std::string>> old_flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto equals = word->find('=');
    const auto flag = word->substr(0, equals);
    if (!takes_a_value(flag) && flag != "--json-logs" && flag != "--noop")
      kept.push_back(*word);
    else if (equals != std::string::npos)
      old_flags.emplace_back(flag, word->substr(equals + 1));
    else
      old_flags.emplace_back(flag, takes_a_value(flag) && word + 1 != words.end() ? *++word : "");
  }
  if (kept.empty() || kept.front() != "start")
    return words;
  for (const auto& [flag, value] : old_flags) {
    const auto ours = translate_flag(flag, value);
    if (!ours)
      return ours.error();
    if (!ours->empty())
      kept.push_back(*ours);
  }
  return kept;
}

result<config::settings> resolve_with_old_variables(config::sources given) {
  auto settings = config::resolve(given);
  if (!settings || !settings->takes_over)
    return settings;
  if (const auto message = check_variables(given))
    return *message;
  given.variables = [ours = given.variables](const std::string& name) {
    auto value = ours(name);
    return value.empty() ? old_value_of(name, ours) : value;
  };
  return config::resolve(given);
}

} // namespace troupe::takeover
