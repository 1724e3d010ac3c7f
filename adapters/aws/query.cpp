#include "adapters/aws/query.hpp"

#include "adapters/system/base64.hpp"
#include "adapters/system/text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace troupe::aws {
namespace {

constexpr std::size_t longest_message = 2048;
/// Anything shorter would match ordinary words.
constexpr std::size_t shortest_secret = 8;

constexpr std::array throttling_codes{"BandwidthLimitExceeded",    "EC2ThrottledException",
                                      "LimitExceededException",    "PriorRequestNotComplete",
                                      "RequestLimitExceeded",      "RequestThrottled",
                                      "RequestThrottledException", "SlowDown",
                                      "ThrottledException",        "Throttling",
                                      "ThrottlingException",       "TooManyRequestsException"};

/// EC2 says `RequestExpired` of an expired session too.
constexpr std::array expiry_codes{"ExpiredToken", "ExpiredTokenException", "RequestExpired"};

constexpr std::array denial_codes{"AccessDenied",          "AccessDeniedException",
                                  "AuthFailure",           "Blocked",
                                  "IncompleteSignature",   "InvalidClientTokenId",
                                  "InvalidIdentityToken",  "MissingAuthenticationToken",
                                  "OptInRequired",         "PendingVerification",
                                  "SignatureDoesNotMatch", "UnauthorizedOperation"};

bool is_capacity_or_quota(const std::string& code) {
  return code.starts_with("Insufficient") || code.ends_with("Capacity")
         || code.ends_with("LimitExceeded");
}

/// The code comes first: throttling has a 503, and a lack of capacity a 500.
fault fault_of(const std::string& code, int status) {
  if (contains(throttling_codes, code) || status == 429)
    return fault::throttled;
  if (contains(denial_codes, code) || contains(expiry_codes, code))
    return fault::denied;
  if (code == "InvalidInstanceID.NotFound")
    return fault::not_found;
  if (code == "IdempotentParameterMismatch")
    return fault::conflict;
  if (is_capacity_or_quota(code))
    return fault::rejected;
  if (code.starts_with("RequestTimeout") || status == 408 || status >= 500)
    return fault::unavailable;
  return status == 401 || status == 403 ? fault::denied : fault::rejected;
}

std::string encoded(const std::string& text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::vector<std::string> secrets_of(const form& asked, const access_key& key) {
  std::vector secrets{key.session_token, key.secret, key.id};
  if (asked.contains("WebIdentityToken"))
    secrets.push_back(asked.at("WebIdentityToken"));
  if (asked.contains("UserData")) {
    secrets.push_back(asked.at("UserData"));
    if (const auto plain = from_base64(secrets.back()))
      secrets.push_back(*plain);
  }
  return secrets;
}

std::string fit_to_show(std::string message, const std::vector<std::string>& secrets) {
  for (const auto& secret : secrets)
    if (secret.size() >= shortest_secret)
      boost::replace_all(message, secret, "[hidden]");
  return printable(message.substr(0, longest_message));
}

/// EC2 and STS nest their errors differently, and so the parts are looked for at any depth.
std::string text_named(const pugi::xml_node& root, std::string_view name) {
  return root.find_node([&](pugi::xml_node each) { return each.name() == name; }).child_value();
}

failure failure_from(const http::response& answer, const pugi::xml_node& body,
                     const std::vector<std::string>& secrets) {
  failure why{.message = fit_to_show(text_named(body, "Message"), secrets),
              .code = text_named(body, "Code")};
  why.kind = fault_of(why.code, answer.status);
  for (const auto& id : {answer.header("x-amzn-requestid"), text_named(body, "RequestId"),
                         text_named(body, "RequestID")})
    if (!id.empty())
      why.request_id = id;
  // A proxy's error page leaves only the status to go by.
  if (why.message.empty())
    why.message = "AWS answered " + std::to_string(answer.status);
  return why;
}

} // namespace

http::request query_request(const http::url& endpoint, const form& asked) {
  http::request sent{.method = "POST", .address = endpoint};
  sent.headers["content-type"] = "application/x-www-form-urlencoded";
  for (const auto& [name, value] : asked)
    sent.body.append(sent.body.empty() ? "" : "&").append(name).append("=").append(encoded(value));
  return sent;
}

result<shared<pugi::xml_document>> read_answer(const result<http::response>& answer,
                                               const form& asked, const access_key& key) {
  if (!answer)
    return answer.error();
  const auto document = std::make_shared<pugi::xml_document>();
  // A tag's value may be nothing but spaces.
  const bool is_xml = document->load_buffer(answer->body.data(), answer->body.size(),
                                            pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!answer->is_success())
    return failure_from(*answer, *document, secrets_of(asked, key));
  // Taking some other document for an empty list would give up instances that exist.
  const auto expected = asked.at("Action") + "Response";
  if (!is_xml || document->document_element().name() != expected)
    return failure{fault::unavailable, "the answer is not a whole " + expected, "",
                   answer->header("x-amzn-requestid")};
  return shared<pugi::xml_document>{document};
}

bool has_expired_credentials(const failure& why) {
  return contains(expiry_codes, why.code);
}

failure before_sending(const std::string& step, failure why) {
  if (may_have_taken_effect(why))
    why.kind = fault::unreachable;
  why.message = step + ": " + why.message;
  return why;
}

} // namespace troupe::aws
