#pragma once

// The Query protocol, which EC2 and STS speak: a form goes in, and XML comes out.

#include "adapters/aws/signer.hpp"

#include <pugixml.hpp>

namespace troupe::aws {

/// Parameters by name, `Action` and `Version` among them.
using form = string_map;

http::request query_request(const http::url& endpoint, const form& asked);

/// The answer to `asked`, or what an error says, classed by whether and when to try again. AWS
/// may quote a request in an error, so the secrets of `asked` and `key` are taken out.
result<shared<pugi::xml_document>> read_answer(const result<http::response>& answer,
                                               const form& asked, const access_key& key);

bool has_expired_credentials(const failure& why);

/// For the failure of a step that comes before a call, and so leaves that call unsent.
failure before_sending(const std::string& step, failure why);

} // namespace troupe::aws
