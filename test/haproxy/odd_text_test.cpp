#define CAF_SUITE odd_text

#include "actors/rules/core/regex.hpp"
#include "actors/rules/resolve/proxy_checks.hpp"
#include "adapters/haproxy/expressible.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"

#include <fmt/format.h>

namespace odd_text_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace std::string_literals;

namespace {

using enum match_type;

/// What means something to one of HAProxy's parsers, by where HTTP lets it stand.
const strings in_names{"a", "'", "#",  "$", "$HOME", "%", "%ci", "&",  "*",
                       "+", "-", "-m", "|", "||",    "!", "`",   "if", "."};
const strings in_paths{"a", "'", "\"", "\\", "\\x41", "${HOME}", "%[src]", "%%",  "{", "}",
                       "(", ")", ",",  ";",  "--",    "-i",      "]",      "\\1", "<<"};
const strings in_values{"a b", "a  \tb", "a #b", "} || {", "?", "if TRUE", "é", "\xff"};
const strings in_nothing{"\n", "\r\n", "\0"s, "\x7f", " ", "\n  bind nowhere\n"};

std::string text_from(const std::vector<strings>& kinds) {
  std::string text;
  for (int pieces = 1 + below(3); pieces > 0; --pieces)
    text += one_of(one_of(kinds));
  return text;
}

std::string any_name() {
  return text_from({in_names});
}

std::string any_value() {
  return text_from({in_names, in_paths, in_values});
}

std::string anything() {
  return one_in(12) ? "" : text_from({in_names, in_paths, in_values, in_nothing});
}

std::string percent_encoded(const std::string& text) {
  std::string encoded;
  for (const char c : text)
    encoded += fmt::format("%{:02x}", static_cast<unsigned char>(c));
  return encoded;
}

/// With each character encoded that the pieces above hold, and a URL's path cannot.
std::string as_in_a_url(const std::string& path) {
  std::string encoded;
  for (const char c : path)
    encoded += has_text{}(R"("#<[\]`{|})", {&c, 1}) ? fmt::format("%{:02X}", c) : std::string{c};
  return encoded;
}

/// A test of that type which `text` passes, and `~text~` does not.
value_match test_for(const std::string& name, const std::string& text) {
  const auto type = one_of<match_type>({exact, starts_with, ends_with, regular_expression});
  if (type != regular_expression)
    return {name, text, type};
  return {name, "^\\Q" + text + "\\E$", type};
}

rig& proxy() {
  static rig shared_by_all_runs;
  return shared_by_all_runs;
}

struct sample {
  std::string path = "/" + text_from({in_paths});
  std::string name = any_name();
  std::string value = any_value();
  std::string parameter = any_name();
  std::string argument = any_value();
  std::string new_path = "/" + text_from({in_names, in_paths});
  bool redirects = one_in(3);

  proxy_entry entry(const std::string& host) const {
    const auto path_test = test_for("", path);
    const header_changes changes{.set = {{"set" + name, value}}, .added = {{"add" + name, value}}};
    return {
        host,
        {path_test.value, path_test.type, {test_for(name, value)}, {test_for(parameter, argument)}},
        rule_with({on_request(changes), on_response(changes),
                   redirects ? route_filter{request_redirect{.path = {{new_path}}}}
                             : url_rewrite{.path = {{new_path}}},
                   cors_policy{.origins = {value}, .exposed_headers = {name}}})};
  }

  call request(const std::string& host) const {
    return {fmt::format("{}?{}={}", path, percent_encoded(parameter), percent_encoded(argument)),
            {name + ": " + value, "Origin: " + value},
            host};
  }
};

void check_sample(const sample& own, const std::string& host) {
  connection link{proxy().port, true};
  const auto request = own.request(host);
  const auto answer = link.exchange(request.text());
  const auto described = request.text() + answer.head + answer.body;
  for (const auto& name : {"set" + own.name, "add" + own.name})
    demand(answer.header(name) == own.value && (own.redirects || answer.echoed(name) == own.value),
           described);
  demand(answer.header("access-control-expose-headers") == own.name, described);
  const auto target = as_in_a_url(own.new_path) + request.target.substr(own.path.size());
  demand(own.redirects ? answer.header("location") == "http://" + host + target
                       : answer.echoed_target() == target,
         target + described);

  for (const auto field :
       {&sample::path, &sample::name, &sample::value, &sample::parameter, &sample::argument}) {
    auto other = own;
    other.*field = (field == &sample::path ? "/~" : "~") + own.*field + "~";
    const auto missing = other.request(host).text();
    demand(link.exchange(missing).status == 404, missing + described);
  }
}

void text_arrives_and_matches_only_itself() {
  const std::vector<sample> samples(20);
  std::vector<proxy_entry> entries;
  entries.reserve(samples.size());
  for (const auto& each : samples)
    entries.push_back(each.entry(std::to_string(entries.size())));
  proxy().serve(entries);
  for (std::size_t index = 0; index < samples.size(); ++index)
    check_sample(samples[index], entries[index].hostname);
}

const strings in_patterns{"a",     "b",    "(a)",  "(a|b)", "(?<n>b)", "\\1",     "\\k<n>", "(?1)",
                          "\\g-1", "*",    "+",    "?",     "{2}",     "|",       "^",      "$",
                          ".",     "[^a]", "(?i)", "(?=a)", "(?<!b)",  "(?(1)a)", "\\b",    "\\K"};

/// One that a route's status would call valid.
std::string any_pattern() {
  std::string pattern;
  for (int pieces = 1 + below(6); pieces > 0; --pieces) {
    const auto longer = pattern + one_of(one_in(5) ? in_paths : in_patterns);
    if (!rules::check_pattern(longer))
      pattern = longer;
  }
  return pattern;
}

void patterns_mean_what_the_rules_take_them_to() {
  strings patterns(40);
  std::ranges::generate(patterns, any_pattern);
  std::vector<proxy_entry> entries;
  for (const auto& pattern : patterns)
    entries.push_back({std::to_string(entries.size()),
                       {.headers = {{"Text", pattern, regular_expression}}},
                       rule_with({})});
  proxy().serve(entries);
  connection link{proxy().port, true};
  for (std::size_t index = 0; index < patterns.size(); ++index)
    for (const std::string text : {"a", "A", "b", "aa", "ab", "bb", "aba"}) {
      const auto answer =
          link.exchange(call{"/", {"Text: " + text}, entries[index].hostname}.text());
      demand(answer.status == (rules::matches_pattern(patterns[index], text) ? 200 : 404),
             fmt::format("{} gave {} for {}", patterns[index], answer.status, text));
    }
}

/// Mostly what the field can hold, so that one odd field does not hide all the others.
std::string usually(std::string (*fitting)()) {
  return one_in(25) ? anything() : fitting();
}

header_changes any_changes() {
  return {{usually(any_name)},
          {{usually(any_name), usually(any_value)}},
          {{usually(any_name), usually(any_value)}}};
}

std::string any_host() {
  return one_in(6) ? anything() : "a.test";
}

proxy_entry any_entry(const std::string& authorities) {
  const auto type = [] { return one_of<match_type>({exact, prefix, starts_with, ends_with}); };
  filter_list filters{
      on_request(any_changes()), on_response(any_changes()),
      url_rewrite{any_host(), path_change{anything(), one_in(2)}},
      cors_policy{{anything()}, {usually(any_name)}, {usually(any_name)}, {any_name()}}};
  if (one_in(4))
    filters.emplace_back(request_redirect{.hostname = any_host()});

  const auto service = anything();
  auto rule = rule_with(filters, service);
  if (one_in(2))
    rule.backends[0].destination->tls = {one_in(4) ? anything() : authorities, any_host()};
  proxy().set_endpoints(service, {proxy().b.port()},
                        {oci::health_check{"HTTP", 0, 10'000, 3'000, 3, usually(any_name), 200},
                         anything(),
                         oci::cookie_persistence{usually(any_name), false, one_in(2),
                                                 usually(any_name), usually(any_name)}});
  route_match match{anything(), type()};
  if (one_in(2))
    match = {anything(),
             type(),
             {{usually(any_name), anything(), type()}},
             {{anything(), anything(), type()}},
             anything()};
  return {one_in(2) ? "*." + anything() : anything(), match, rule};
}

void no_text_spoils_the_configuration() {
  static const auto authorities = self_signed().certificate;
  std::vector<proxy_entry> entries(60);
  std::ranges::generate(entries, [] { return any_entry(authorities); });
  proxy().plan.tables.clear();
  proxy().set_table(anything(), {{81, {.entries = entries}}});
  proxy().serve({under("/", rule_with({}, "b"))});
  demand(proxy().send({}).header("server") == "b", "another table's rule is no longer served");
}

/// The API server checks little of a modifier's text, and none of its size.
filter_list any_modifiers() {
  auto request = any_changes();
  auto response = any_changes();
  if (one_in(3))
    request.set.emplace_back("Host", any_host());
  if (one_in(8))
    request.set.emplace_back(std::string(255 + below(2), 'a'), "b");
  response.added.resize(1 + below(4), {"large", std::string(4000, 'a')});
  return {on_request(request), on_response(response)};
}

void what_status_accepts_is_written() {
  auto filters = any_modifiers();
  filters.emplace_back(cors_policy{.headers = strings(below(65), std::string(256, 'a'))});
  route_rule written{.backends = {{}}, .filters = filters};
  auto served = rule_with(filters);
  served.backends[0].filters = written.backends[0].filters = any_modifiers();
  demand(rules::check_for_proxy(written) || haproxy::can_express(served),
         "500, with no word in status");
}

} // namespace

CAF_TEST(the proxy can write every filter that status accepts) {
  CHECK_EQUAL(counterexample(2000, what_status_accepts_is_written), "");
}

CAF_TEST(text arrives verbatim and matches only itself) {
  CHECK_EQUAL(counterexample(10, text_arrives_and_matches_only_itself), "");
}

CAF_TEST(every valid pattern is loaded and means what explain takes it to) {
  CHECK_EQUAL(counterexample(10, patterns_mean_what_the_rules_take_them_to), "");
}

CAF_TEST(no text in any field spoils the configuration) {
  CHECK_EQUAL(counterexample(10, no_text_spoils_the_configuration), "");
}

CAF_TEST(the largest sizes and counts of the API are served) {
  const auto name = [](int index, std::size_t size) { return fmt::format("{:'>{}}", index, size); };
  route_match largest{"/" + name(0, 1023), exact};
  route_match fullest;
  call meets_fullest{"/?"};
  header_changes most_changes;
  proxy_rule widest;
  for (int index = 0; index < 16; ++index) {
    largest.headers.push_back({name(index, 256), name(index, 4096)});
    largest.query.push_back({name(index, 256), name(index, 1024)});
    fullest.headers.push_back({name(index, 255), "v"});
    fullest.query.push_back({name(index, 256), "v"});
    meets_fullest.headers.push_back(name(index, 255) + ": v");
    meets_fullest.target += name(index, 256) + "=v&";
    most_changes.added.emplace_back(name(index, 9), name(index, index < 6 ? 4096 : 9));
    widest.backends.push_back(to_service(index == 15 ? "b" : "a", 1'000'000));
  }
  cors_policy cors;
  for (int index = 0; index < 64; ++index) {
    cors.origins.push_back(fmt::format("https://*.{:a>243}", index));
    cors.headers.push_back(name(index, 256));
  }

  rig own;
  own.serve({{"", largest, labelled("largest")},
             {"", fullest, labelled("fullest")},
             under("/changes", rule_with({on_request(most_changes)})),
             under("/cors", rule_with({cors})),
             under("/widest", widest)});
  CHECK_EQUAL(own.send(meets_fullest).header("rule"), "fullest");
  meets_fullest.headers.erase(meets_fullest.headers.begin());
  CHECK_EQUAL(own.send(meets_fullest).status, 404);
  CAF_CHECK(own.send({"/changes"}).echoed(name(5, 9)) == name(5, 4096));
  const auto origin = fmt::format("https://x.{:a>243}", 63);
  CHECK_EQUAL(own.send({"/cors", {"Origin: " + origin}}).header("access-control-allow-origin"),
              origin);
  CHECK_EQUAL(own.tally({"/widest"}, 16), std::map<std::string, int>{{"a", 15}, {"b", 1}});
}

} // namespace odd_text_suite
