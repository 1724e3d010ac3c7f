#include "adapters/haproxy/matching.hpp"

#include "adapters/haproxy/path_reading.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::haproxy {
namespace {

/// A line has at most 64 words, of which a test's action and its link to the last line take 11.
constexpr std::size_t conditions_per_line = (64 - 11) / words_per_condition;

// These are `tcp-request` rules so that `accept` can skip the rest of them and no others. They see
// the parsed request all the same. With `ifgt`, a variable keeps the least that it is given.
constexpr std::string_view look_ups = R"(
  tcp-request content set-var(req.entry) int({none})
  tcp-request content set-var(req.first_tested) int({none})
  tcp-request content set-var(txn.host) req.fhdr(host),host_only
  tcp-request content track-sc1 req.hdr_val(x-forwarded-port,-1) table unmarked if !{{ req.fhdr({header}) -m found }} {{ src -f sources.acl }}
  tcp-request content accept unless {{ req.fhdr_cnt({header}) eq 1 }}
  tcp-request content set-var(req.port) req.fhdr({header}),sha2(256),hex,map_str_int(listeners.map)
  tcp-request content set-var(req.sources) var(req.port),map_str_int(sources.map)
{source_tests}  tcp-request content accept unless {{ var(req.is_from_load_balancer) -m found }}
  tcp-request content set-var(req.scheme) var(req.port),map_str(schemes.map)
  tcp-request content accept if {{ req.hdr(x-forwarded-proto,-1),lower,strcmp(req.scheme) -m bool }}

  tcp-request content set-var(txn.host) 'var(txn.host),regsub(\.$,)' if {{ var(txn.host) -m end . }} !{{ var(req.port) -m int -f dots.acl }}
  tcp-request content set-var(req.path) path,concat(?)
  tcp-request content set-var(req.host) var(req.port),concat(/,txn.host),map_str_int(hosts.map)
  tcp-request content set-var(req.wildcard) var(txn.host),concat(/,req.port),map_end_int(wildcards.map)
  tcp-request content set-var(req.entry,ifgt) var(req.host),concat(:,req.path),map_beg_int(plain.map)
  tcp-request content set-var(req.entry,ifgt) var(req.wildcard),concat(:,req.path),map_beg_int(plain.map)
  tcp-request content set-var(req.entry,ifgt) var(req.port),concat(:,req.path),map_beg_int(plain.map)
  tcp-request content set-var(req.first_tested,ifgt) var(req.host),concat(:,req.path),map_beg_int(tested.map)
  tcp-request content set-var(req.first_tested,ifgt) var(req.wildcard),concat(:,req.path),map_beg_int(tested.map)
  tcp-request content set-var(req.first_tested,ifgt) var(req.port),concat(:,req.path),map_beg_int(tested.map)
  tcp-request content set-var(req.is_odd) bool(1) if {{ var(req.port) -m int -f bypasses.acl }} {has_odd_spelling}
  tcp-request content accept if {{ var(req.entry),sub(req.first_tested) le 0 }} !{{ var(req.is_odd) -m found }}

)";

constexpr std::string_view source_test =
    "  tcp-request content set-var(req.is_from_load_balancer) bool(1) if {{ var(req.sources) -m "
    "int {} }} {{ src {} }}\n";

bool is_wildcard(const std::string& hostname) {
  return hostname.starts_with("*.");
}

bool needs_tests(const route_match& match) {
  return !path_index::can_decide(match.path_type) || !match.method.empty() || !match.headers.empty()
         || !match.query.empty();
}

std::string is_on_port(int port_scope) {
  return fmt::format("{{ var(req.port) -m int {} }}", port_scope);
}

std::string host_condition(const std::string& hostname) {
  if (is_wildcard(hostname))
    return comparison("var(txn.host)", match_type::ends_with, hostname.substr(1));
  return comparison("var(txn.host)", match_type::exact, hostname);
}

conditions on_host(conditions all, const std::string& hostname, int port_scope) {
  if (!hostname.empty())
    all.insert(all.begin(), host_condition(hostname));
  all.insert(all.begin(), is_on_port(port_scope));
  return all;
}

std::string one_to_a_line(const std::vector<int>& numbers) {
  return numbers.empty() ? "" : join(numbers, "\n") + "\n";
}

} // namespace

int matcher::add_port(const proxy_port& port, const std::set<std::string>& sources) {
  const int port_scope = ++last_scope_;
  for (const auto& digest : port.marks)
    if (is_made_of(digest, ""))
      listeners_ += fmt::format("{} {}\n", digest, port_scope);
  sources_ += fmt::format("{} {}\n", port_scope,
                          source_lists_.emplace(sources, source_lists_.size()).first->second);
  schemes_ += fmt::format("{} {}\n", port_scope, port.is_secure ? "https" : "http");

  const auto known = add_scopes(port, port_scope);
  const auto earlier_tests = tests_.size();
  const int first = last_entry_ + 1;
  for (const auto& entry : port.entries)
    add_entry(entry, ++last_entry_, known);
  if (tests_.size() > earlier_tests)
    tests_ += fmt::format("  tcp-request content accept if {} !{{ var(req.is_odd) -m found }}\n",
                          is_on_port(port_scope));
  if (std::ranges::any_of(port.entries, &proxy_entry::could_bypass))
    ports_with_bypasses_.push_back(port_scope);
  if (port.heeds_final_dot)
    ports_that_heed_dots_.push_back(port_scope);
  return first;
}

matcher::scopes matcher::add_scopes(const proxy_port& port, int port_scope) {
  scopes known{{"", port_scope}};
  std::vector<std::string> wildcards;
  for (const auto& entry : port.entries) {
    const auto hostname = to_lower(entry.hostname);
    if (known.contains(hostname) || !is_unbroken(hostname))
      continue;
    known[hostname] = ++last_scope_;
    if (is_wildcard(hostname))
      wildcards.push_back(hostname);
    else
      hosts_ += fmt::format("{}/{} {}\n", port_scope, hostname, last_scope_);
  }
  // A look-up by suffix takes the first line that fits.
  std::ranges::stable_sort(wildcards, std::greater{}, &std::string::size);
  for (const auto& hostname : wildcards)
    wildcards_ += fmt::format("{}/{} {}\n", hostname.substr(1), port_scope, known[hostname]);
  return known;
}

void matcher::add_entry(const proxy_entry& entry, int number, const scopes& known) {
  const auto hostname = to_lower(entry.hostname);
  if (!known.contains(hostname))
    return;

  const bool is_tested = needs_tests(entry.match);
  if (is_tested) {
    const auto all = conditions_of(entry.match);
    if (!all)
      return;
    tests_ += lines_for(fmt::format("set-var(req.entry,ifgt) int({})", number),
                        on_host(*all, hostname, known.at("")));
  }
  if (entry.protected_match)
    add_bypass_tests(entry, known.at(""));

  auto& index = is_tested ? tested_ : plain_;
  index.add(known.at(hostname), entry.match, number);
  if (!is_wildcard(hostname))
    return;
  // A request is looked up only under the longest wildcard that fits its host.
  for (auto other = known.lower_bound("*."); other != known.lower_bound("*/"); ++other)
    if (other->first.ends_with(hostname.substr(1)))
      index.add(other->second, entry.match, number);
}

/// A path that matches as it was sent has met the entry already, unless `..` takes it elsewhere.
void matcher::add_bypass_tests(const proxy_entry& entry, int port_scope) {
  for (const bool adds_slash : {false, true}) {
    auto all = conditions_of(*entry.protected_match,
                             adds_slash ? "var(req.resolved),concat(/)" : "var(req.resolved)")
                   .value();
    if (adds_slash)
      all.push_back(ends_with_dot_segment());
    all.push_back("!" + path_condition(entry.match, "var(req.literal)"));
    bypass_tests_ += lines_for("set-var(txn.bypasses) bool(1)",
                               on_host(all, to_lower(entry.hostname), port_scope));
  }
}

/// Conditions that do not fit one line go on in the next, which a variable links to it.
std::string matcher::lines_for(const std::string& action, const conditions& all) {
  std::string lines;
  std::string link;
  for (std::size_t from = 0; from < all.size(); from += conditions_per_line) {
    const auto to = std::min(all.size(), from + conditions_per_line);
    lines += fmt::format(
        "  tcp-request content {} if{}",
        to == all.size() ? action : fmt::format("set-var(req.met) int({})", ++last_link_), link);
    for (auto index = from; index < to; ++index)
      lines.append(" ").append(all[index]);
    lines += "\n";
    link = fmt::format(" {{ var(req.met) -m int {} }}", last_link_);
  }
  return lines;
}

std::string matcher::rules() const {
  std::string source_tests;
  for (const auto& [blocks, number] : source_lists_)
    for (const auto& block : blocks)
      if (is_ipv4_block(block))
        source_tests += fmt::format(source_test, number, block);
  return fmt::format(look_ups, fmt::arg("none", last_entry_ + 1),
                     fmt::arg("header", listener_header), fmt::arg("source_tests", source_tests),
                     fmt::arg("has_odd_spelling", has_odd_spelling()))
         + tests_ + path_reading_rules() + bypass_tests_;
}

string_map matcher::files() const {
  std::string all_sources;
  for (const auto& [blocks, number] : source_lists_)
    for (const auto& block : blocks)
      if (is_ipv4_block(block))
        all_sources += block + "\n";
  return {{"sources.acl", all_sources},
          {"listeners.map", listeners_},
          {"sources.map", sources_},
          {"schemes.map", schemes_},
          {"hosts.map", hosts_},
          {"wildcards.map", wildcards_},
          {"plain.map", plain_.to_map_file()},
          {"tested.map", tested_.to_map_file()},
          {"dots.acl", one_to_a_line(ports_that_heed_dots_)},
          {"bypasses.acl", one_to_a_line(ports_with_bypasses_)}};
}

} // namespace troupe::haproxy
