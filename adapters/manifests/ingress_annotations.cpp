#include "adapters/manifests/ingress_annotations.hpp"

#include "adapters/system/spelling.hpp"
#include "adapters/yaml/pattern.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

namespace troupe::manifests {
namespace {

bool is_for_an_ingress(const std::string& key) {
  const auto domain = key.substr(0, key.find('/'));
  return domain.ends_with("ingress.kubernetes.io") || domain == "nginx.org" || domain == "nginx.com"
         || !near_miss(domain, {"nginx.ingress.kubernetes.io"}).empty();
}

/// Goes by words, so as to cover each family and its older names. A snippet can hold anything.
bool restricts_access(const std::string& key, const std::string& value) {
  static const yaml::pattern words{
      "^.*/"
      ".*(auth|jwt|satisfy|(allow|deny|white|black|block)-?list|source-range|cidr|limit|snippet|"
      "modsecurity|owasp|waf|app-protect).*$"};
  return words.matches(key) && value != "false" && value != "off" && !value.empty();
}

void examine_each(const field& annotations, std::vector<omission>& found) {
  for (const auto& each : annotations.value().entries) {
    const auto key = boost::to_lower_copy(each.name);
    if (!annotations[each] || !is_for_an_ingress(key))
      continue;
    const bool is_guard = restricts_access(key, annotations[each].text());
    found.push_back(
        {"UnsupportedAnnotation",
         fmt::format("Troupe ignores the annotation {}{}", shortened(each.name),
                     is_guard
                         ? ", so requests that it would stop get through without a TrafficPolicy"
                         : ""),
         is_guard});
  }
}

} // namespace

std::vector<omission> examine_annotations(const field& object) {
  std::vector<omission> found;
  examine_each(object["metadata"]["annotations"], found);
  examine_each(object["spec"]["infrastructure"]["annotations"], found);
  return found;
}

} // namespace troupe::manifests
