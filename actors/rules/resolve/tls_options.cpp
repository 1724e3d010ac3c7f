#include "actors/rules/resolve/tls_options.hpp"

#include "actors/rules/resolve/settings.hpp"
#include "messages/base/http_text.hpp"
#include "messages/base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace troupe::rules {
namespace {

using version_set = std::set<std::string>;

const std::string depth_option = "oci.oraclecloud.com/verify-depth";
const std::string resumption_option = "oci.oraclecloud.com/session-resumption";

const std::string tls_12 = "TLSv1.2";
const std::string tls_13 = "TLSv1.3";
constexpr int deepest_chain = 10;

bool has_part(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// OCI's own suites say in their names whether they hold ciphers for TLS 1.3, or only those.
version_set versions_for(const std::string& suite) {
  if (has_part(suite, "-tls-13-"))
    return {tls_13};
  return has_part(suite, "-12-13-") ? default_tls_versions : version_set{tls_12};
}

/// Oracle adds suites, so one whose name does not tell its versions is left for OCI to judge.
bool has_ciphers_for(const std::string& suite, const std::string& version) {
  const bool tells_versions =
      suite.starts_with("oci-") && (suite.ends_with("-v1") || has_part(suite, "-tls-1"));
  return !tells_versions || versions_for(suite).contains(version == tls_13 ? tls_13 : tls_12);
}

/// Takes options one by one, and keeps the first thing that is wrong with them.
class option_reader {
public:
  explicit option_reader(string_map options) : left_(std::move(options)) {}

  /// The option's value, or empty if it is not set.
  std::string take(const std::string& key) {
    const auto option = left_.extract(key);
    return option ? option.mapped() : "";
  }

  std::string take_one_of(const std::string& key, const std::vector<std::string>& choices) {
    auto value = take(key);
    const auto chosen = std::ranges::find(choices, to_lower(value), to_lower);
    if (!value.empty() && chosen == choices.end())
      reject(key, fmt::format("must be {}", fmt::join(choices, " or ")));
    return chosen == choices.end() ? value : *chosen;
  }

  std::set<std::string> take_list(const std::string& key) {
    auto list = take(key);
    std::ranges::replace(list, ',', ' ');
    std::istringstream words{list};
    return {std::istream_iterator<std::string>{words}, {}};
  }

  /// A suite alone implies its versions. Both are empty if neither is set.
  std::pair<version_set, std::string> take_ciphers() {
    auto versions = take_versions();
    auto suite = take(cipher_suite_option);

    if (versions.empty() && !suite.empty())
      versions = versions_for(suite);
    for (const auto& version : versions)
      if (!has_ciphers_for(suite, version))
        reject(cipher_suite_option, "names a suite that has no cipher for " + version);
    return {std::move(versions), std::move(suite)};
  }

  int take_depth() {
    const auto text = take(depth_option);
    const int depth = text.empty() ? default_verify_depth : parse_number<int>(text).value_or(0);
    if (depth < 1 || depth > deepest_chain)
      reject(depth_option, fmt::format("must be a whole number from 1 to {}", deepest_chain));
    return depth;
  }

  void reject(const std::string& key, const std::string& why) {
    if (!rejected_)
      rejected_ = failure{fault::rejected, "options[" + key + "] " + why};
  }

  /// Options with other prefixes are meant for other implementations.
  template <class T>
  result<T> finish(T read) {
    for (const auto& [key, value] : left_)
      if (key.starts_with("oci.oraclecloud.com/") || key.starts_with(troupe_group))
        return failure{fault::rejected, "options[" + key + "] is not known here"};
    if (rejected_)
      return *rejected_;
    return read;
  }

private:
  version_set take_versions() {
    static const version_set known{"TLSv1", "TLSv1.1", tls_12, tls_13};
    auto versions = take_list(versions_option);
    if (!std::ranges::includes(known, versions))
      reject(versions_option, fmt::format("must list some of {}", fmt::join(known, ", ")));
    return versions;
  }

  string_map left_;
  std::optional<failure> rejected_;
};

} // namespace

result<termination> read_listener_options(const string_map& options) {
  option_reader reader{options};
  termination read;
  if (auto id = reader.take(certificate_option); is_ocid(id))
    read.certificates.push_back({.id = std::move(id)});
  else if (!id.empty())
    reader.reject(certificate_option, "is not an OCID");
  std::tie(read.versions, read.cipher_suite) = reader.take_ciphers();
  read.protocol = reader.take_one_of(
      protocol_option, {std::string{oci::http2_protocol}, std::string{oci::grpc_protocol}});
  return reader.finish(std::move(read));
}

result<oci::tls_settings> read_policy_options(const string_map& options) {
  option_reader reader{options};
  if (reader.take(acknowledging_option) != "Disabled")
    reader.reject(acknowledging_option,
                  "must be Disabled, to acknowledge that OCI checks a backend's chain, but neither "
                  "sends nor checks validation.hostname");
  oci::tls_settings read;
  std::tie(read.versions, read.cipher_suite) = reader.take_ciphers();
  if (read.versions.empty())
    read.versions = default_tls_versions;
  if (read.cipher_suite.empty())
    read.cipher_suite = default_cipher_suite(read.versions);
  read.authority_ids = reader.take_list(bundles_option);
  if (!std::ranges::all_of(read.authority_ids, is_ocid))
    reader.reject(bundles_option, "must list OCIDs");
  read.verify_depth = reader.take_depth();
  read.resumes_sessions = reader.take_one_of(resumption_option, {"true", "false"}) == "true";
  return reader.finish(std::move(read));
}

std::string default_cipher_suite(const version_set& versions) {
  if (!std::ranges::includes(default_tls_versions, versions))
    return versions.contains(tls_13) ? "oci-tls-11-12-13-wider-ssl-cipher-suite-v1"
                                     : "oci-compatible-ssl-cipher-suite-v1";
  if (!versions.contains(tls_13))
    return "oci-default-http2-ssl-cipher-suite-v1";
  return versions.contains(tls_12) ? "oci-default-http2-tls-12-13-ssl-cipher-suite-v1"
                                   : "oci-default-http2-tls-13-ssl-cipher-suite-v1";
}

bool suits_http2(const std::string& cipher_suite) {
  return cipher_suite.starts_with("oci-default-http2-");
}

bool suits_ecdsa(const std::string& cipher_suite) {
  return cipher_suite != "oci-default-ssl-cipher-suite-v1";
}

} // namespace troupe::rules
