#include "adapters/probe/trials.hpp"

#include <span>

namespace troupe::probe {
namespace {

const std::string routed_path = "/probe/a";
const std::string header_path = "/header";
const std::string routed_header = "x-probe-route";

std::string path_is(const std::string& path) {
  return fmt::format("http.request.url.path eq '{}'", path);
}

std::string first_value_of(const std::string& header) {
  return fmt::format("http.request.headers[(i '{}')][0]", header);
}

/// Each rule leads to the h2c port, whose error is the same for any path. The other ports would
/// answer a path with `..` by a redirect that does not say who sent it.
oci::routing_policy routes(std::string_view host_matcher) {
  const auto value = first_value_of(routed_header);
  return {
      "routes",
      {{"path", path_is(routed_path), "h2c"},
       {"header",
        fmt::format("all({}, any({} sw 'yes', {} ew 'yes'))", path_is(header_path), value, value),
        "h2c"},
       {"host",
        fmt::format("all({}, {} {} '.test')", path_is("/host"), first_value_of("host"),
                    host_matcher),
        "h2c"}}};
}

/// Adds the policy, unless `try_negated_index` has, and its listener.
std::optional<finding> why_not_routed(testbed& bed) {
  if (bed.without_traffic)
    return bed.without_traffic;
  auto listener = http_listener("routed", "plain");
  listener.routing_policy = "routes";
  auto added = bed.main.add(routes("ew"));
  if (added)
    added = bed.main.add(listener);
  return added
             ? std::nullopt
             : std::optional{bed.cannot_write("the routing policy or its listener", added.error())};
}

/// That many predicates, in groups of five, and in no more rules than a policy holds.
oci::routing_policy crowded_policy(std::size_t predicates) {
  static constexpr std::size_t most_in_a_group = 5;
  const auto grouped = [](const std::vector<std::string>& terms, std::string_view combiner) {
    std::vector<std::string> groups;
    for (std::size_t first = 0; first < terms.size(); first += most_in_a_group) {
      const auto some =
          std::span{terms}.subspan(first, std::min(most_in_a_group, terms.size() - first));
      groups.push_back(fmt::format("{}({})", combiner, join(some, ", ")));
    }
    return groups;
  };
  std::vector<std::string> terms;
  while (terms.size() < predicates)
    terms.push_back(path_is(fmt::format("/{}", terms.size())));
  terms = grouped(terms, "any");
  if (terms.size() > oci::limits{}.rules_per_policy)
    terms = grouped(terms, "all");
  oci::routing_policy policy{"crowded"};
  for (const auto& each : terms)
    policy.rules.push_back({fmt::format("rule_{}", policy.rules.size()), each, "plain"});
  return policy;
}

/// The kinds of children of which one reads back otherwise than it was written.
std::vector<std::string> kinds_that_differ(const oci::configuration& written,
                                           const oci::configuration& read) {
  std::vector<std::string> kinds;
  oci::for_each_child_kind([&]<class Child>(oci::children_member<Child> children) {
    if (std::ranges::any_of(written.*children, [&](const auto& each) {
          return find_or_empty(read.*children, each.first) != each.second;
        }))
      kinds.push_back(fmt::format("a {}", Child::traits.noun));
  });
  return kinds;
}

std::optional<finding> why_not_read_back(const testbed& bed, scratch_balancer& target,
                                         std::string_view noun) {
  const auto read = target.read();
  if (!read)
    return untried(fmt::format("the {} could not be read: {}", noun, bed.quote(read.error())));
  if (const auto kinds = kinds_that_differ(target.written(), read->config); !kinds.empty())
    return is_wrong(fmt::format("{} of the {} read back otherwise", join(kinds, " and "), noun));
  return std::nullopt;
}

} // namespace

finding try_negated_index(testbed& bed) {
  const auto added = bed.main.add(routes("not ew"));
  if (added)
    return holds("OCI took a policy with it");
  if (const auto control = bed.main.add(routes("ew")); !control)
    return bed.cannot_write("the control, a policy with `[0] ew`,", control.error());
  return bed.judge_failed_write("the policy", added.error());
}

finding try_absent_header(testbed& bed) {
  if (const auto why = why_not_routed(bed))
    return *why;
  const auto with = [&](const std::string& value) {
    return bed.client.get("routed", header_path, {{routed_header, value}});
  };
  if (!bed.await([&] { return with("yes").is_from_h2c_port && with("no").is_echo(); }))
    return bed.unreached("a request with the header");
  answer got;
  if (!bed.await([&] {
        got = bed.client.get("routed", header_path);
        return got.is_echo() || got.is_from_h2c_port;
      }))
    return untried(fmt::format("a request without the header got the status {}", got.status));
  return got.is_echo() ? holds("a request without the header passed the rule by")
                       : is_wrong("a request without the header matched the rule");
}

finding try_condition_count(testbed& bed) {
  const auto limit = bed.conditions_per_policy;
  const auto added = bed.main.add(crowded_policy(limit));
  if (added)
    return holds(fmt::format("OCI took a policy with {} predicates in groups", limit));
  // With its groups counted too, this one is still within the limit.
  const auto fewer = limit * 3 / 4;
  if (const auto control = bed.main.add(crowded_policy(fewer)); !control)
    return bed.cannot_write("the control, a smaller policy,", control.error());
  return bed.judge_failed_write(
      fmt::format("{} predicates in groups, though it took {}", limit, fewer), added.error());
}

finding try_raw_paths(testbed& bed) {
  if (const auto why = why_not_routed(bed))
    return *why;
  const auto get = [&](const std::string& path) { return bed.client.get("routed", path); };
  if (!bed.await([&] { return get(routed_path).is_from_h2c_port && get("/probe/b").is_echo(); }))
    return bed.unreached("a request for the rule's own path");
  std::vector<std::string> matched;
  std::vector<std::string> unanswered;
  for (const std::string path : {"/probe/%61", "/probe/x/../a", "/probe//a", "/PROBE/A"}) {
    answer got;
    // The echo server redirects a path with `..`.
    if (!bed.await([&] {
          got = get(path);
          return got.is_from_h2c_port || got.is_echo() || got.status / 100 == 3;
        }))
      unanswered.push_back(fmt::format("{} got the status {}", path, got.status));
    if (got.is_from_h2c_port)
      matched.push_back(path);
  }
  if (!matched.empty())
    return is_wrong(fmt::format("a rule for {} also matched {}", routed_path, join(matched, ", ")));
  if (!unanswered.empty())
    return untried(join(unanswered, ", "));
  return holds("no other spelling of a path matched its rule");
}

/// It compares as the controller does, so the order of a list and the case of a header do not
/// count.
finding try_reading_back(testbed& bed) {
  auto why = why_not_read_back(bed, bed.main, "load balancer");
  if (!why && !bed.without_network)
    why = why_not_read_back(bed, bed.network, "network load balancer");
  if (why)
    return *why;
  if (bed.main.written().policies.empty())
    return untried("no routing policy could be written");
  return holds(
      fmt::format("every listener, routing policy, backend set, rule set and hostname did, on {}",
                  bed.without_network ? "the load balancer" : "both load balancers"));
}

finding try_long_hostname_name(testbed& bed) {
  const auto added = bed.main.add_listener(bed.planned.whole, "long");
  return added ? holds("OCI took one, and a listener with it")
               : bed.judge_failed_write("the hostname or its listener", added.error());
}

} // namespace troupe::probe
