#include "adapters/aws/endpoints.hpp"

#include "adapters/system/first_of.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <arpa/inet.h>

namespace troupe::aws {
namespace {

constexpr std::size_t longest_region = 40;
constexpr const char* ecs_agent = "169.254.170.2";

/// Words and a number, joined by hyphens.
bool is_region(const std::string& text) {
  const auto last_hyphen = text.rfind('-');
  return text.size() <= longest_region && last_hyphen != std::string::npos && !text.starts_with('-')
         && !text.ends_with('-') && text.find("--") == std::string::npos
         && text.find('-') < last_hyphen
         && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == last_hyphen + 1
         && text.find_first_not_of("0123456789", last_hyphen + 1) == std::string::npos;
}

const char* dns_suffix(const std::string& region) {
  constexpr std::array partitions{
      std::pair{"cn-", "amazonaws.com.cn"},    std::pair{"eusc-", "amazonaws.eu"},
      std::pair{"us-iso-", "c2s.ic.gov"},      std::pair{"us-isob-", "sc2s.sgov.gov"},
      std::pair{"eu-isoe-", "cloud.adc-e.uk"}, std::pair{"us-isof-", "csp.hci.ic.gov"}};
  for (const auto& [prefix, suffix] : partitions)
    if (region.starts_with(prefix))
      return suffix;
  return "amazonaws.com";
}

struct setting {
  std::string name;
  std::string value;
};

result<http::url> url_in(const setting& given) {
  auto parsed = http::url::parse(given.value);
  if (!parsed)
    return failure{fault::rejected, given.name + ": " + parsed.error().message};
  return parsed;
}

/// Highest first.
std::vector<setting> overrides_of(const std::string& service, const std::string& flag,
                                  const environment& variables, const shared_config& config) {
  std::vector<setting> overrides{{"the AWS endpoint", flag}};
  const auto profile = config.chosen();
  if (is_true(first_of({variables("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"),
                        profile["ignore_configured_endpoint_urls"]})))
    return overrides;
  const auto own_variable = "AWS_ENDPOINT_URL_" + boost::to_upper_copy(service);
  overrides.push_back({own_variable, variables(own_variable)});
  overrides.push_back({"AWS_ENDPOINT_URL", variables("AWS_ENDPOINT_URL")});
  if (const auto found = config.services.find(profile["services"]); found != config.services.end())
    overrides.push_back({"endpoint_url of " + service, found->second[service + ".endpoint_url"]});
  overrides.push_back({"endpoint_url of profile " + config.chosen_name, profile["endpoint_url"]});
  return overrides;
}

bool is_local_agent(const std::string& host) {
  in_addr address{};
  const bool is_loopback =
      host == "localhost" || host == "::1"
      || (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1);
  return is_loopback || host == ecs_agent || host == "169.254.170.23" || host == "fd00:ec2::23";
}

} // namespace

result<service_endpoint> service_endpoint::find(const std::string& service, const std::string& flag,
                                                const environment& variables,
                                                const shared_config& config) {
  for (const auto& each : overrides_of(service, flag, variables, config)) {
    if (each.value.empty())
      continue;
    const auto address = url_in(each);
    if (!address)
      return address.error();
    if (address->target.find('?') != std::string::npos)
      return failure{fault::rejected, each.name + ": it may have a path, but no query"};
    return service_endpoint{service, *address};
  }
  return service_endpoint{service};
}

result<http::url> service_endpoint::in(const std::string& region) const {
  if (!is_region(region))
    return failure{fault::rejected, "the region must be a name such as us-east-1", "InvalidRegion"};
  if (configured)
    return *configured;
  return http::url::parse(fmt::format("https://{}.{}.{}", service, region, dns_suffix(region)));
}

result<http::url> container_endpoint(const environment& variables) {
  const std::string relative = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";
  if (const auto path = variables(relative); !path.empty()) {
    if (!path.starts_with('/'))
      return failure{fault::rejected, relative + " must start with /"};
    return url_in({relative, fmt::format("http://{}{}", ecs_agent, path)});
  }
  const std::string full = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
  auto address = url_in({full, variables(full)});
  if (address && !address->is_secure && !is_local_agent(address->host))
    return failure{fault::rejected,
                   full + ": plain HTTP may go only to loopback, or to the ECS or EKS agent"};
  return address;
}

result<http::url> metadata_endpoint(const environment& variables) {
  if (is_true(variables("AWS_EC2_METADATA_DISABLED")))
    return failure{fault::denied, "AWS_EC2_METADATA_DISABLED is true"};
  const std::string name = "AWS_EC2_METADATA_SERVICE_ENDPOINT";
  return url_in({name, first_of({variables(name), "http://169.254.169.254"})});
}

} // namespace troupe::aws
