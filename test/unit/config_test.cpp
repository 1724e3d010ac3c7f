#define CAF_SUITE config
#include "test/unit/support/checks.hpp"

#include "config/parsers.hpp"

namespace config_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

result<config::settings> resolve(const string_map& flags, const string_map& variables = {},
                                 const std::string& file = "") {
  return config::resolve({flags, only(variables), file, "troupe.yaml"});
}

} // namespace

CAF_TEST(the defaults are the documented ones) {
  const auto all = value_of(resolve({}));
  CHECK_EQUAL(all.controller_name, "oke-gateway-api.jenyay.io/load-balancer");
  CHECK_EQUAL(all.resource_prefix, "troupe");
  CHECK_EQUAL(all.lease_name, "troupe");
  CHECK_EQUAL(all.namespaces, strings{});
  CAF_CHECK(all.drift_interval == 60s);
  CAF_CHECK(all.lease_duration == 15s && all.renew_deadline == 10s && all.retry_period == 2s);
}

CAF_TEST(a flag wins over a variable and that over the file) {
  const string_map variables{{"TROUPE_LEASE_NAME", "variable"}};
  const std::string file = "lease-name: file";
  CHECK_EQUAL(value_of(resolve({{"lease-name", "flag"}}, variables, file)).lease_name, "flag");
  CHECK_EQUAL(value_of(resolve({}, variables, file)).lease_name, "variable");
  CHECK_EQUAL(value_of(resolve({}, {}, file)).lease_name, "file");
}

CAF_TEST(a settings file is read as people write it) {
  for (const auto* file : {"namespaces: [a, b]", "namespaces: a, b", "---\nnamespaces: a,b\n---\n",
                           "\xEF\xBB\xBFnamespaces:\r\n- a\r\n- b\r\nlog-level:\r\n"})
    CHECK_EQUAL(value_of(resolve({}, {}, file)).namespaces, strings{"a", "b"});
}

CAF_TEST(a boolean is spelt as in YAML or as in Go) {
  for (const std::string word : {"TRUE", "True", "yes", "On", "Y", "t", "1"}) {
    CAF_CHECK(value_of(resolve({}, {}, "fallback: " + word)).has_fallback == true);
    CAF_CHECK(value_of(resolve({{"take-over", word}})).takes_over);
  }
  for (const std::string word : {"FALSE", "False", "no", "OFF", "n", "F", "0"}) {
    CAF_CHECK(value_of(resolve({}, {{"TROUPE_FALLBACK", word}})).has_fallback == false);
    CAF_CHECK(!value_of(resolve({}, {}, "console-actions: " + word)).console_actions);
  }
}

CAF_TEST(a choice may be in any letter case) {
  const auto all = value_of(resolve({{"log-format", "JSON"}, {"oci-endpoint", "HTTPS://oci.test"}},
                                    {{"TROUPE_LOG_LEVEL", "WARN"}},
                                    "oci-auth: Workload-Identity\nfallback: Auto\n"
                                    "console-address: OFF\nproxy-metrics-address: false"));
  CAF_CHECK(all.logs_json && all.least_logged == log_level::warning && !all.has_fallback);
  CAF_CHECK(all.oci_auth == config::oci_credentials::workload_identity);
  CHECK_EQUAL(all.console_address, "");
  CHECK_EQUAL(all.proxy_metrics_address, "");
}

CAF_TEST(an error names the value and where it came from) {
  const struct {
    result<config::settings> resolved;
    const char* want;
  } cases[] = {
      {resolve({{"drift-interval", "30"}}), "--drift-interval is \"30\""},
      {resolve({{"fallback", "ture"}}), "must be true, false or auto"},
      {resolve({{"take-over", "auto"}}), "must be true or false"},
      {resolve({{"console-address", "0"}}), "must be host:port, :port, or off"},
      {resolve({{"threads", "2x"}}), "--threads is \"2x\""},
      {resolve({{"controller-name", "no-path.io"}}), "\"no-path.io\""},
      {resolve({{"resource-prefix", "my_lb"}}), "\"my_lb\""},
      {resolve({{"watch-timeout", "0"}}), "at least 1s"},
      {resolve({}, {{"TROUPE_LOG_LEVEL", "loud"}}), "TROUPE_LOG_LEVEL is \"loud\""},
      {resolve({}, {}, "namespaces: Shop"), "namespaces in troupe.yaml is \"Shop\""},
      {resolve({}, {}, "threads: 1\nthread: 2"), "troupe.yaml, line 2: thread is not a setting"},
      {resolve({}, {}, "threads: 1\nthreads: 2"), "set twice"},
      {resolve({}, {}, "threads: 1\n---\nthreads: 2"), "more than one"},
      {resolve({}, {}, "threads: [1"), "troupe.yaml, line"},
      {resolve({}, {}, "threads=1"), "YAML map"},
      {resolve({{"lease-duration", "10s"}}), "longer than renew-deadline"},
      {resolve({{"lease-duration", "15.5s"}}), "whole seconds"},
      {resolve({{"retry-period", "9s"}}), "1.2 times retry-period"},
  };
  for (const auto& [resolved, want] : cases)
    CHECK_CONTAINS(error_of(resolved).message, want);
}

CAF_TEST(durations are written as in Go) {
  for (const auto& [text, want] : std::map<std::string, duration>{
           {"0", 0s}, {"250ms", 250ms}, {"1m30s", 90s}, {"1.5h", 90min}, {"0.1s", 100ms}})
    CAF_CHECK(config::parse_duration(text) == want);
  for (const auto* text : {"", "5", "-1s", "1d", "1 s", "1e3s", "99999999999999999999h"})
    CAF_CHECK(!config::parse_duration(text));
}

} // namespace config_suite
