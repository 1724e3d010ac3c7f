#include "test/unit/support/evaluator.hpp"

#include "test/actors/world/oci_checks.hpp"

#include <algorithm>
#include <stdexcept>

namespace troupe::testing {
namespace {

class evaluator {
public:
  evaluator(std::string_view condition, const web_request& request)
      : rest_(condition), request_(request) {}

  bool whole() {
    const bool verdict = term(0);
    demand(rest_.empty(), "text after the end");
    return verdict;
  }

private:
  struct literal {
    std::string text;
    bool ignores_case = false;
  };

  bool term(int depth) {
    const bool needs_all = take("all(");
    if (!needs_all && !take("any("))
      return predicate();
    demand(depth < 2, "a group nested twice");
    int terms = 0;
    int true_terms = 0;
    do {
      ++terms;
      true_terms += term(depth + 1) ? 1 : 0;
    } while (take(","));
    demand(take(")"), "an open group");
    demand(terms <= 5, "a group of over five");
    return needs_all ? true_terms == terms : true_terms > 0;
  }

  bool predicate() {
    const bool is_map = !take("http.request.url.path");
    auto value = is_map ? look_up() : request_.path;
    const bool is_indexed = is_map && take("[0]");
    const bool is_negated = take("not");
    const bool is_equality = take("eq");
    const bool is_prefix = !is_equality && take("sw");
    demand(is_equality || is_prefix || take("ew"), "an unknown matcher");
    demand(is_equality || is_indexed || !is_map, "sw or ew on a list of values");
    const auto [text, ignores_case] = string();
    if (!value)
      return is_negated;
    const auto left = ignores_case ? lower_case(*value) : *value;
    const auto right = ignores_case ? lower_case(text) : text;
    if (is_equality)
      return (left == right) != is_negated;
    return (is_prefix ? left.starts_with(right) : left.ends_with(right)) != is_negated;
  }

  std::optional<std::string> look_up() {
    const bool is_header = take("http.request.headers[");
    demand(is_header || take("http.request.url.query["), "an unknown variable");
    const auto key = string();
    demand(key.ignores_case || !is_header, "a header's name that heeds case");
    demand(take("]"), "an open key");
    const auto& values = is_header ? request_.headers : request_.query;
    const auto found = values.find(is_header ? lower_case(key.text) : key.text);
    return found == values.end() ? std::nullopt : std::optional{found->second};
  }

  literal string() {
    const bool ignores_case = take("(i");
    demand(take("'"), "no string");
    const auto end = rest_.find('\'');
    demand(end != std::string_view::npos, "an open string");
    literal read{std::string{rest_.substr(0, end)}, ignores_case};
    rest_.remove_prefix(end + 1);
    demand(!ignores_case || take(")"), "an open (i");
    return read;
  }

  bool take(std::string_view token) {
    while (rest_.starts_with(' '))
      rest_.remove_prefix(1);
    const bool is_next = rest_.starts_with(token);
    rest_.remove_prefix(is_next ? token.size() : 0);
    return is_next;
  }

  void demand(bool is_met, const char* message) const {
    if (!is_met)
      throw std::runtime_error{std::string{message} + " before: " + std::string{rest_}};
  }

  std::string_view rest_;
  const web_request& request_;
};

std::string set_chosen_by(const oci::listener& listener, const oci::configuration& config,
                          const web_request& request) {
  for (const auto& rule : config.policies.at(listener.routing_policy).rules)
    if (holds(rule.condition, request))
      return rule.backend_set;
  return listener.default_backend_set;
}

std::optional<redirect> redirect_by(const oci::listener_rules& rules, const std::string& path) {
  std::optional<redirect> found;
  for (const auto& rule : rules.redirects) {
    if (rule.is_prefix ? !path.starts_with(rule.path) : path != rule.path)
      continue;
    if (found && found != rule.target)
      throw std::runtime_error{"two redirects take " + path};
    found = rule.target;
  }
  return found;
}

} // namespace

std::string lower_case(std::string text) {
  for (auto& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string describe(int port, const web_request& request) {
  auto text = request.method + " " + request.headers.at("host") + request.path + " on port "
              + std::to_string(port);
  for (const auto& [name, value] : request.query)
    text.append(" ?").append(name).append("=").append(value);
  for (const auto& [name, value] : request.headers)
    if (name != "host")
      text.append(" ").append(name).append(":").append(value);
  return text;
}

std::string host_of(const web_request& request) {
  const auto host = request.headers.contains("host") ? request.headers.at("host") : "";
  return lower_case(host.substr(0, host.find(':')));
}

bool holds(const std::string& condition, const web_request& request) {
  return evaluator{condition, request}.whole();
}

treatment treatment_of(const oci::configuration& config, int port, const web_request& request) {
  const auto* listener = test::listener_meeting(config, port, host_of(request));
  if (listener == nullptr)
    throw std::runtime_error{"nothing listens on port " + std::to_string(port)};
  const auto rules = listener->rule_sets.empty()
                         ? oci::listener_rules{}
                         : config.rule_sets.at(*listener->rule_sets.begin()).rules;
  treatment given{listener->tls ? config.certificates.at(listener->tls->certificate_name).chain
                                : "",
                  redirect_by(rules, request.path)};
  if (!given.redirection) {
    given.header_edits = rules.header_edits;
    given.backend_set = set_chosen_by(*listener, config, request);
  }
  return given;
}

std::string set_serving(const oci::configuration& config, int port, const web_request& request) {
  return treatment_of(config, port, request).backend_set;
}

} // namespace troupe::testing
