#include "adapters/oci/regions.hpp"

#include "messages/base/collections.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

namespace troupe::oci {
namespace {

struct realm {
  std::string_view domain;
  std::vector<std::string_view> regions;
};

std::string domain_of(const std::string& region, const environment& variables) {
  static const std::vector<realm> other_realms{
      {"oraclegovcloud.com",
       {"us-langley-1", "us-luke-1", "us-gov-ashburn-1", "us-gov-chicago-1", "us-gov-phoenix-1"}},
      {"oraclegovcloud.uk", {"uk-gov-london-1", "uk-gov-cardiff-1"}},
      {"oraclecloud.eu", {"eu-madrid-2", "eu-frankfurt-2"}},
      {"oraclecloud8.com", {"ap-chiyoda-1", "ap-ibaraki-1"}},
      {"oraclecloud9.com", {"me-dcc-muscat-1", "me-ibri-1"}},
      {"oraclecloud10.com", {"ap-dcc-canberra-1"}},
      {"oraclecloud14.com",
       {"eu-dcc-milan-1", "eu-dcc-milan-2", "eu-dcc-dublin-1", "eu-dcc-dublin-2", "eu-dcc-rating-1",
        "eu-dcc-rating-2"}},
      {"oraclecloud15.com", {"ap-dcc-gazipur-1"}},
      {"oraclecloud20.com", {"eu-jovanovac-1"}},
      {"oraclecloud21.com", {"me-dcc-doha-1", "me-alrayyan-1"}},
      {"oraclecloud23.com", {"us-somerset-1", "us-thames-1"}},
      {"oraclecloud24.com", {"eu-dcc-zurich-1", "eu-crissier-1"}},
      {"oraclecloud26.com", {"me-abudhabi-3", "me-alain-1"}},
      {"oraclecloud29.com", {"me-abudhabi-2", "me-abudhabi-4"}},
      {"oraclecloud35.com", {"ap-seoul-2", "ap-suwon-1", "ap-chuncheon-2"}},
      {"oraclecloud42.com", {"us-ashburn-2", "us-newark-1"}},
      {"oraclecloud51.com", {"eu-budapest-1"}},
      {"oraclecloud52.com", {"sa-riodejaneiro-1"}},
  };
  for (const auto& [domain, regions] : other_realms)
    if (contains(regions, region))
      return std::string{domain};
  const auto chosen = variables("OCI_DEFAULT_REALM");
  return chosen.empty() ? "oraclecloud.com" : chosen;
}

/// A region becomes part of a host name, so it must not be able to name another host.
bool is_region_identifier(const std::string& text) {
  return text.find('-') != std::string::npos && std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '-';
         });
}

} // namespace

result<http::url> service_endpoint(const std::string& service, const std::string& region,
                                   const environment& variables, const std::string& zone) {
  const auto identifier = boost::to_lower_copy(trimmed(region));
  if (!is_region_identifier(identifier))
    return failure{fault::rejected,
                   "\"" + region + "\" is not a region identifier such as us-ashburn-1"};
  auto endpoint = http::url::parse("https://" + service + "." + identifier + "." + zone
                                   + domain_of(identifier, variables));
  if (!endpoint)
    return failure{fault::rejected, "OCI_DEFAULT_REALM is not a domain"};
  return endpoint;
}

} // namespace troupe::oci
