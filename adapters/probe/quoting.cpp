#include "adapters/probe/quoting.hpp"

#include "adapters/system/system.hpp"
#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"

#include <regex>

namespace troupe::probe {
namespace {

const std::string vocabulary =
    "a accepted address after allowed already an and answer answered any are at authentication "
    "authority authorization authorized available backend backends bad balancer balancers "
    "bandwidth be because become been between both bundle but by ca cacertificate can cannot "
    "certificate certificateids certificatename certificates chain character characters check "
    "checker cipher compartment complete condition conditions configuration conflict connect "
    "could count create created credentials delete deletion denied did does empty enabled end "
    "error etag exceed exceeded exceeds exist exists expected expression failed field for "
    "forbidden format found from go group groups grpc has have header health holds hostname "
    "hostnamenames hostnames http http2 if-match image implemented in incorrect index "
    "information input internal invalid is it key least length less limit limits listener "
    "listeners load longer many match matcher maximum may minimum missing more most must name "
    "namespace namespaces needs negated network no not null number oci of on one only operator "
    "or parameter parse path permission pod pods policy port private privatekey protocol "
    "protocols provided public publiccertificate pull quota reached ready request requested "
    "requests required requires resource routing rule rules security server service set sets "
    "shape should size specified ssl sslconfiguration state subnet suite supported syntax tag "
    "tags than that the this time tls to token too type unable unexpected unknown unsupported "
    "update use used valid value verify was when with without work";

/// Punctuation may surround a word. Any inside it makes it a name, an address or a path.
bool is_harmless(const std::string& token) {
  static const auto words = map_to_set(split(vocabulary, " "), std::identity{});
  static const std::regex shape{R"(["'(\[]*(?:([A-Za-z][A-Za-z2-]*)|\d{1,3})["')\].,:;]*)"};
  constexpr std::size_t longest = 32;
  std::smatch parts;
  return token.size() <= longest && std::regex_match(token, parts, shape)
         && (!parts[1].matched || words.contains(to_lower(parts[1].str())));
}

/// Such as LimitExceeded or BAD_INPUT.
bool is_code(const std::string& code) {
  return !code.empty() && std::ranges::all_of(code, [](unsigned char each) {
    return std::isalpha(each) != 0 || each == '_';
  });
}

} // namespace

std::string without_identifiers(const failure& why) {
  std::vector<std::string> kept;
  if (is_code(why.code))
    kept.push_back(why.code + ":");
  for (const auto& token : split(why.message, " \t\r\n")) {
    if (is_harmless(token))
      kept.push_back(token);
    else if (kept.empty() || kept.back() != "_")
      kept.emplace_back("_");
  }
  return "\"" + join(kept, " ") + "\"";
}

} // namespace troupe::probe
