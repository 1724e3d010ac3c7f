#pragma once

#include <string>
#include <string_view>

namespace troupe::rules {

/// Up to 51 characters of `[a-z2-7]`, from the SHA-256 of `text`.
std::string digest(std::string_view text, std::size_t length);

/// As a `proxy_grant` has it, and HAProxy computes it.
std::string digest_of_mark(const std::string& mark);

std::string format_1_mark(const std::string& load_balancer_id, int port);

} // namespace troupe::rules
