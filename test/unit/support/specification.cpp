#include "test/unit/support/specification.hpp"

#include "actors/rules/status/reasons.hpp"
#include "adapters/oci/wire.hpp"
#include "test/actors/world/oci_checks.hpp"
#include "test/unit/support/property.hpp"

#include <fmt/format.h>

#include <regex>

namespace troupe::testing {
namespace {

constexpr auto any_pattern = match_type::regular_expression;

/// A route ranks by its own hostnames, whatever its listener's is.
int fit_of(const route& subject, const std::string& host) {
  int best = subject.hostnames.empty() ? 0 : -1;
  for (const auto& hostname : subject.hostnames)
    best = std::max(best, fit(hostname, host));
  return best;
}

/// The older route's is the less.
std::string age_of(const route& subject) {
  return subject.meta.created_at + to_string(subject.meta.key);
}

bool is_grpc(const route& subject) {
  return subject.id().kind == "GRPCRoute";
}

bool is_attached(const route& subject, const object_key& gateway_key, const listener& listener) {
  return (listener.protocol == "HTTPS" || !is_grpc(subject))
         && std::ranges::any_of(subject.parents, [&](const parent_ref& parent) {
              return parent.type.kind == (listener.set ? "ListenerSet" : "Gateway")
                     && parent.key.name == listener.set.value_or(gateway_key).name
                     && (parent.section_name.empty() || parent.section_name == listener.name);
            });
}

bool passes(const std::string& value, match_type type, const std::string& text) {
  static std::map<std::string, std::regex> compiled;
  switch (type) {
  case match_type::exact:
    return value == text;
  case match_type::prefix:
    return text == "/" || value == text || value.starts_with(text + "/");
  case match_type::starts_with:
    return value.starts_with(text);
  case match_type::ends_with:
    return value.ends_with(text);
  case match_type::regular_expression:
    break;
  }
  const auto& expression = compiled.try_emplace(text, text).first->second;
  return text.starts_with('^') || text.ends_with('$') ? std::regex_search(value, expression)
                                                      : std::regex_match(value, expression);
}

enum class standing : std::uint8_t { prefix, other_pattern, suffix_pattern, prefix_pattern, exact };

bool is_true_pattern(const route_match& match) {
  return match.path_type == any_pattern && std::ranges::count(true_patterns, match.path) > 0;
}

/// The Gateway API leaves the rank of patterns open, so this is as Troupe documents it.
std::pair<standing, std::size_t> rank_of(const route_match& match) {
  static const std::map<std::string, std::pair<standing, std::size_t>> patterns{
      {"/a/.*", {standing::prefix_pattern, 3}},
      {"^/a", {standing::prefix_pattern, 2}},
      {"^/a$", {standing::exact, 2}},
      {"/a\\.b", {standing::exact, 4}},
      {".*/b", {standing::suffix_pattern, 2}},
      {"c$", {standing::suffix_pattern, 1}},
      {"/.*", {standing::prefix, 1}}};
  static const std::map<match_type, standing> types{
      {match_type::exact, standing::exact},
      {match_type::prefix, standing::prefix},
      {match_type::starts_with, standing::prefix_pattern},
      {match_type::ends_with, standing::suffix_pattern}};
  if (is_true_pattern(match))
    return {standing::other_pattern, match.path.size()};
  return match.path_type == any_pattern ? patterns.at(match.path)
                                        : std::pair{types.at(match.path_type), match.path.size()};
}

std::optional<redirect> redirect_in(const filter_list& filters) {
  const auto* const found = find_filter<request_redirect>(filters);
  if (found == nullptr)
    return std::nullopt;
  return redirect{found->scheme, found->hostname, found->port,
                  found->path.value_or(path_change{}).text, found->status};
}

std::set<header_edit> edits_in(const filter_list& filters) {
  std::set<header_edit> edits;
  for (const auto where : {header_edit::side::request, header_edit::side::response}) {
    const auto changes = header_changes_in(filters, where);
    for (const auto& name : changes.removed)
      edits.insert({where, name});
    for (const auto& [name, value] : changes.set)
      edits.insert({where, name, value});
  }
  return edits;
}

bool has_text_beyond_oci(const route_match& match) {
  const auto is_odd = [](const value_match& test) {
    return test.value.find_first_of("'\"\\[") != std::string::npos;
  };
  return is_true_pattern(match) || std::ranges::any_of(match.headers, is_odd)
         || std::ranges::any_of(match.query, [&](const value_match& test) {
              return is_odd(test) || (test.type == any_pattern && test.value != "on");
            });
}

bool is_beyond_oci(const route_match& match) {
  return !match.method.empty() || has_text_beyond_oci(match);
}

bool is_beyond_oci(const route_rule& rule) {
  return std::ranges::any_of(rule.matches, [&](const route_match& match) {
    return is_beyond_oci(match)
           || (redirect_in(rule.filters)
               && (!match.headers.empty() || !match.query.empty()
                   || rank_of(match).first == standing::suffix_pattern));
  });
}

/// Of a pattern, OCI can test only the literal text at its start.
bool could_be_for(const route_match& match, const std::string& path) {
  return is_true_pattern(match) ? path.starts_with(match.path.substr(0, match.path.find('.')))
                                : passes(path, match.path_type, match.path);
}

redirect as_specified(redirect written, int listener_port) {
  if (written.port == 0)
    written.port = written.scheme == "https" ? 443 : listener_port;
  return written;
}

} // namespace

int fit(const std::string& hostname, const std::string& host) {
  const auto length = static_cast<int>(hostname.size());
  if (hostname.starts_with("*"))
    return host.ends_with(hostname.substr(1)) ? length : -1;
  if (hostname.empty())
    return 0;
  return hostname == host ? 1000 : -1;
}

bool accepts(const route_match& match, const web_request& request) {
  const auto has = [](const string_map& values, const std::string& name, const value_match& test) {
    return values.contains(name) && passes(values.at(name), test.type, test.value);
  };
  return (match.method.empty() || match.method == request.method)
         && passes(request.path, match.path_type, match.path)
         && std::ranges::all_of(
             match.headers,
             [&](const auto& test) { return has(request.headers, lower_case(test.name), test); })
         && std::ranges::all_of(
             match.query, [&](const auto& test) { return has(request.query, test.name, test); });
}

void reception::add_pods(const std::set<oci::backend>& pods, bool uses_tls) {
  for (const auto& each : pods)
    facts.insert("pod " + each.address + (uses_tls ? " over TLS" : ""));
}

void reception::add_redirect(const redirect& target, int listener_port) {
  const auto [scheme, hostname, port, path, status] = as_specified(target, listener_port);
  facts.insert(fmt::format("{} to {}://{}:{}{}", status, scheme, hostname, port, path));
}

void reception::add_edit(const header_edit& edit) {
  if (reaches_a_pod())
    facts.insert(fmt::format("{} header {} is {}",
                             edit.where == header_edit::side::request ? "request" : "response",
                             edit.name, edit.value.value_or("removed")));
}

void reception::add_filters(const filter_list& filters, int port) {
  if (const auto target = redirect_in(filters))
    add_redirect(*target, port);
  for (const auto& edit : edits_in(filters))
    add_edit(edit);
  if (const auto* rewrite = find_filter<url_rewrite>(filters))
    add_edit({header_edit::side::request, "Host", rewrite->hostname});
}

bool reception::reaches_a_pod() const {
  return std::ranges::any_of(facts, [](const auto& fact) { return fact.starts_with("pod "); });
}

std::string reception::text() const {
  return fmt::to_string(fmt::join(facts, ", "));
}

specification::specification(const scenario& cluster, const simulation& model)
    : cluster_(cluster), model_(model), placed_(model.placed()), config_(model.wanted()) {
  for (const auto& each : cluster.gateways)
    for (const auto& judged : cluster.merged_listeners_of(each).listeners)
      listeners_.push_back(
          {each.meta.key, judged.spec,
           judged.verdict.rejected
               || placed_.rejected_listeners[each.meta.key].contains(judged.spec.point())});
}

void specification::check_rejections() const {
  for (const auto& each : listeners_) {
    const auto is_rival = [&](const owned_listener& other) {
      const auto& listener = each.spec;
      return &other != &each && other.spec.port == listener.port
             && (other.spec.protocol != listener.protocol
                 || other.spec.hostname == listener.hostname
                 || (!listener.tls.options.empty()
                     && other.spec.tls.options != listener.tls.options)
                 || (other.gateway_key != each.gateway_key
                     && fit(other.spec.hostname, listener.hostname) >= 0));
    };
    demand(!each.is_rejected || std::ranges::any_of(listeners_, is_rival),
           "a listener is refused for no reason");
  }
  for (const auto& [key, placed] : placed_.routes)
    demand(!placed.rejected, "a route is refused for no reason");
  for (const auto& each : cluster_.routes)
    demand(std::ssize(cluster_.resolution_of(*each).unsupported)
               == std::ranges::count_if(each->rules,
                                        [](const auto& rule) { return is_beyond_oci(rule); }),
           "status does not name just the rules that OCI cannot serve");
}

void specification::check(int port, const web_request& request) const {
  if (std::ranges::count(config_.listeners, port, [](auto& each) { return each.second.port; })
      == 0) {
    for (const auto& each : listeners_)
      demand(each.is_rejected || each.spec.port != port, "nothing listens on a listener's port");
    return;
  }
  const auto host = host_of(request);
  const auto given = treatment_of(config_, port, request);
  object_key gateway_key;
  const auto* listener = listener_for(port, host, gateway_key);
  if (listener != nullptr)
    demand(
        given.certificate
            == (listener->protocol == "HTTP"
                    ? ""
                    : cluster_.found.secrets.at(listener->tls.certificates.at(0).key)->keys->chain),
        "the wrong certificate for " + host);
  // The redirects that a route keeps from before are in no object.
  if (given.redirection && !placed_.kept_routes.empty()
      && test::listener_meeting(model_.observed, port, host) != nullptr
      && given.redirection == treatment_of(model_.observed, port, request).redirection)
    return;
  const bool fails_closed = !given.redirection && pods_in(given.backend_set).empty();
  if (listener != nullptr
      && is_over_limit(rule_for(gateway_key, *listener, request, counting::rejected), port)) {
    if (fails_closed)
      return;
    demand(given.redirection || is_reported("a broader route gets"),
           "a refused route's request falls to another");
  }
  if (fails_closed && listener != nullptr
      && resembles_untestable_match(gateway_key, *listener, request))
    return;
  if (!fails_closed || !is_reported("fails a broader route's requests"))
    check_rule(listener != nullptr ? rule_for(gateway_key, *listener, request) : winner{}, port,
               given);
}

void specification::check_no_newer_route_gains(int port, const web_request& request) const {
  object_key gateway_key;
  const auto* listener = listener_for(port, host_of(request), gateway_key);
  if (listener == nullptr)
    return;
  const auto given = treatment_of(config_, port, request);
  if (given.redirection || pods_in(given.backend_set).empty())
    return;
  const auto [due, index] = rule_for(gateway_key, *listener, request, counting::untestable);
  if (std::ranges::any_of(due->rules[index].matches, has_text_beyond_oci))
    return;
  const auto* taker = rule_for(gateway_key, *listener, request).owner;
  // A port carries one kind of route, and the other kind's clients cannot speak to it.
  if (is_grpc(*due) != is_grpc(*taker))
    return;
  if (age_of(*taker) > age_of(*due))
    demand(false,
           fmt::format("{} goes to {} and not to the older {}, in {}", describe(port, request),
                       taker->meta.key.name, due->meta.key.name, oci::encode(config_).str()));
}

std::array<reception, 2> specification::answers_to(int port, const web_request& request) const {
  object_key gateway_key;
  const auto* listener = listener_for(port, host_of(request), gateway_key);
  const auto reading = [&](counting counted) {
    return answer_of(
        listener != nullptr ? rule_for(gateway_key, *listener, request, counted) : winner{}, port);
  };
  return {reading(counting::admitted), reading(counting::rejected)};
}

reception specification::answer_of(const winner& rule, int port) const {
  if (rule.owner == nullptr)
    return {{"404"}};
  const auto& written = rule.owner->rules[rule.index];
  if (find_filter<unknown_filter>(written.filters) != nullptr)
    return {{"500"}};
  reception due;
  for (const auto& ref : written.backends) {
    const auto& name = ref.target.key.name;
    if (ref.weight > 0 && model_.ready.contains(name))
      due.add_pods(model_.ready.at(name), is_secured(name));
    else if (ref.weight > 0)
      due.facts.insert("500");
  }
  due.add_filters(written.filters, port);
  return due.facts.empty() ? reception{{"500"}} : due;
}

const listener* specification::listener_for(int port, const std::string& host,
                                            object_key& gateway_key) const {
  const listener* best = nullptr;
  for (const auto& [owner, listener, is_out] : listeners_) {
    if (is_out || listener.port != port || fit(listener.hostname, host) < 0)
      continue;
    demand(best == nullptr || best->hostname != listener.hostname,
           "two listeners have one hostname");
    if (best == nullptr || fit(listener.hostname, host) > fit(best->hostname, host)) {
      best = &listener;
      gateway_key = owner;
    }
  }
  return best;
}

bool specification::is_rejected(const route& subject, int port) const {
  const auto& placed = placed_.routes.at(route_report::key_of(subject.id()));
  const auto& protocol = placed_.oci_listeners.at({port, ""}).protocol;
  // A GRPC port that is left with no routes may fall back to HTTP.
  const bool is_other_kind = protocol != "HTTP2" && !placed.sizes.contains(port);
  return placed.rejected || (is_other_kind && placed.suspension);
}

bool specification::is_over_limit(const winner& rule, int port) const {
  if (rule.owner == nullptr)
    return false;
  // On a port that carries the other kind of route, it has no requests to lose.
  const auto& placed = placed_.routes.at(route_report::key_of(rule.owner->id()));
  return placed.rejected && placed.sizes.contains(port);
}

bool specification::is_reported(const std::string& words) const {
  return std::ranges::any_of(placed_.routes, [&](const auto& each) {
    return rules::describe(each.second.rejected).find(words) != std::string::npos;
  });
}

bool specification::is_suspended(const winner& rule, int port) const {
  return placed_.routes.at(route_report::key_of(rule.owner->id())).suspension
         && std::ranges::any_of(placed_.tables.at(port), [&](const rules::table_entry& entry) {
              return entry.suspension() != nullptr && entry.route->id() == rule.owner->id()
                     && entry.rule_index == rule.index;
            });
}

bool specification::resembles_untestable_match(const object_key& gateway_key,
                                               const listener& listener,
                                               const web_request& request) const {
  for (const auto& each : cluster_.routes)
    if (is_attached(*each, gateway_key, listener) && fit_of(*each, host_of(request)) >= 0)
      for (const auto& rule : each->rules)
        for (const auto& match : rule.matches)
          if (is_beyond_oci(match) && could_be_for(match, request.path))
            return true;
  return false;
}

specification::winner specification::rule_for(const object_key& gateway_key,
                                              const listener& listener, const web_request& request,
                                              counting counted) const {
  const auto host = host_of(request);
  const bool has_proxy = cluster_.kinds == scenario::variety::proxied;
  const bool needs_content_type =
      has_proxy || placed_.oci_listeners.at({listener.port, ""}).protocol == "HTTP2";
  auto routes = cluster_.routes;
  std::erase_if(routes, [&](const shared<route>& each) {
    return !is_attached(*each, gateway_key, listener) || fit_of(*each, host) < 0
           || (needs_content_type && is_grpc(*each) && !request.headers.contains("content-type"));
  });
  std::ranges::sort(routes, {}, [](const shared<route>& each) { return age_of(*each); });

  std::optional<
      std::tuple<int, bool, std::pair<standing, std::size_t>, bool, std::size_t, std::size_t>>
      best;
  winner found;
  for (const auto& each : routes) {
    for (std::size_t index = 0; index < each->rules.size(); ++index) {
      for (const auto& match : each->rules[index].matches) {
        const std::tuple score{fit_of(*each, host),   is_grpc(*each),       rank_of(match),
                               !match.method.empty(), match.headers.size(), match.query.size()};
        if ((has_proxy || counted == counting::untestable || !is_beyond_oci(match))
            && accepts(match, request) && score > best
            && (counted != counting::admitted || !is_rejected(*each, listener.port))) {
          best = score;
          found = {each.get(), index};
        }
      }
    }
  }
  return found;
}

void specification::check_rule(const winner& rule, int port, const treatment& given) const {
  const bool fails_closed = !given.redirection && pods_in(given.backend_set).empty();
  if (rule.owner == nullptr || is_beyond_oci(rule.owner->rules[rule.index])) {
    demand(fails_closed, "a request that no served rule takes is answered");
    return;
  }
  if (fails_closed && is_suspended(rule, port))
    return;
  const auto& written = rule.owner->rules[rule.index];
  if (const auto target = redirect_in(written.filters)) {
    demand(given.redirection == as_specified(*target, port), "the wrong redirect");
    return;
  }
  demand(!given.redirection, "a request for a backend is redirected");

  std::set<std::string> pods;
  for (const auto& ref : written.backends) {
    const auto& name = ref.target.key.name;
    if (ref.weight == 0 || !model_.ready.contains(name))
      continue;
    for (const auto& each : model_.ready.at(name))
      pods.insert(each.address);
    demand(config_.backend_sets.at(given.backend_set).tls.has_value() == is_secured(name),
           "TLS is not as the policy says");
  }
  demand(pods_in(given.backend_set) == pods, "the wrong backends");
  demand(fails_closed || given.header_edits == edits_in(written.filters), "the wrong header edits");
}

std::set<std::string> specification::pods_in(const std::string& set_name) const {
  std::set<std::string> addresses;
  for (const auto& each : config_.backend_sets.at(set_name).backends)
    addresses.insert(each.address);
  return addresses;
}

} // namespace troupe::testing
