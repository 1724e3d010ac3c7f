#include "adapters/takeover/audit.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::takeover {
namespace {

using notes = std::set<std::string>;

std::string describe_rule(const route_id& id, std::size_t index) {
  return fmt::format("{} {}, rule {}", id.kind, to_string(id.key), index);
}

bool is_from(const rules::table_entry& entry, const rule_origin& origin) {
  return entry.route && origin.source && entry.route->id() == origin.source->id()
         && entry.rule_index == origin.index;
}

void add_match_changes(notes& found, const route_match& written, const route_id& id) {
  if (written.path_type == match_type::prefix && written.path != "/") {
    const auto bare = written.path.substr(0, written.path.size() - 1);
    found.insert(
        written.path.ends_with('/')
            ? fmt::format("its prefix {} also takes the path {}", written.path, bare)
            : fmt::format("its prefix {0} no longer takes paths such as {0}x", written.path));
  }
  for (const auto& header : written.headers)
    found.insert(fmt::format("the value of the header {} becomes case-sensitive", header.name));
  if (id.kind == grpc_route::type.name)
    found.insert("it takes any content type that starts with application/grpc");
}

std::set<int> ports_of(const std::set<oci::backend>& backends) {
  return map_to_set(backends, &oci::backend::port);
}

void add_backend_changes(notes& found, const old_rule& old, const backend_group& group,
                         const oci::backend_set& wanted) {
  if (group.members.size() > 1)
    found.insert("its weights take effect, for each Service whatever its number of pods");
  else if (!wanted.backends.empty() && ports_of(wanted.backends) != ports_of(old.set.backends))
    found.insert(fmt::format("it goes to port {} of its backends, not {}",
                             fmt::join(ports_of(wanted.backends), ", "),
                             fmt::join(ports_of(old.set.backends), ", ")));
  if (old.set.cookie && !wanted.cookie)
    found.insert("it loses its session persistence, unless a BackendPolicy gives it one");
  if (wanted.tls.has_value() != old.set.tls.has_value())
    found.insert(wanted.tls ? "it reaches its backends over TLS"
                            : "it reaches its backends in the clear");
}

bool could_meet(const rules::table_entry& one, const rules::table_entry& other) {
  return (rules::covers(one.hostname, other.hostname)
          || rules::covers(other.hostname, one.hostname))
         && rules::paths_overlap(one.match, other.match);
}

class change_finder {
public:
  change_finder(const existing_setup& found, const takeover_plan& next)
      : found_(found), next_(next), old_rules_(rules_in_service(found, next.aliases)) {}

  std::vector<std::string> find() && {
    for (const auto& old : old_rules_)
      if (old.origin.source)
        examine(old);
    for (const auto& [port, table] : next_.plan.placed.tables)
      add_new_rules(port, table);
    for (const auto& listener : found_.input.intent->listeners)
      examine(listener);

    std::vector<std::string> lines;
    lines.reserve(by_subject_.size());
    for (const auto& [subject, changes] : by_subject_)
      if (!changes.empty())
        lines.push_back(fmt::format("{}: {}", subject, fmt::join(changes, "; ")));
    return lines;
  }

private:
  void examine(const old_rule& old) {
    const auto& [source, index] = old.origin;
    const auto& placed = next_.plan.placed;
    auto& found = by_subject_[describe_rule(source->id(), index)];
    if (const auto own = found_.naming.for_listener({old.spec.port});
        source->traits().is_stream()) {
      if (placed.sets.contains(own))
        add_backend_changes(found, old, placed.sets.at(own), wanted().backend_sets.at(own));
      return;
    }
    const auto table = placed.tables.find(old.spec.port);
    if (table == placed.tables.end())
      return;
    for (auto entry = table->second.begin(); entry != table->second.end(); ++entry) {
      if (!is_from(*entry, old.origin))
        continue;
      examine(found, old, *entry);
      for (auto earlier = table->second.begin(); earlier != entry; ++earlier)
        if (could_meet(*earlier, *entry) && came_after(*earlier, old))
          found.insert(describe_rule(earlier->route->id(), earlier->rule_index)
                       + " now outranks it");
    }
  }

  void examine(notes& found, const old_rule& old, const rules::table_entry& entry) const {
    const auto& [source, index] = old.origin;
    for (const auto& written : source->rules[index].matches)
      add_match_changes(found, written, source->id());
    if (rules::is_wildcard(entry.hostname) && !source->hostnames.empty())
      found.insert("its wildcard hostname begins to match");
    else if (!source->hostnames.empty())
      found.insert("its hostnames also match a Host with a port");
    if (entry.rule().redirection || !entry.rule().header_edits.empty())
      found.insert("its filters take effect");
    if (const auto* group = entry.backends())
      add_backend_changes(found, old, *group,
                          wanted().backend_sets.at(found_.naming.backend_set(*group)));
  }

  bool came_after(const rules::table_entry& entry, const old_rule& old) const {
    return std::ranges::any_of(old_rules_, [&](const old_rule& other) {
      return &other > &old && &other.spec == &old.spec && is_from(entry, other.origin);
    });
  }

  void add_new_rules(int port, const rules::route_table& table) {
    for (const auto& entry : table)
      if (entry.route && std::ranges::none_of(old_rules_, [&](const old_rule& old) {
            return old.spec.port == port && is_from(entry, old.origin);
          }))
        by_subject_[describe_rule(entry.route->id(), entry.rule_index)].insert(
            fmt::format("it begins to take requests on port {}", port));
  }

  void examine(const listener& listener) {
    auto& found = by_subject_["listener " + listener.name];
    const auto* const oci_listener =
        rules::most_specific(next_.plan.placed.oci_listeners, {listener.port, listener.hostname});
    if (oci_listener == nullptr)
      return;
    if (!next_.aliases.listeners.contains(listener.name)) {
      found.insert("it begins to be served");
      return;
    }
    if (next_.aliases.listeners.at(listener.name) != found_.naming.for_listener({listener.port}))
      found.insert("it is out of service for one write, as it merges with the other on its port");
    if (!listener.hostname.empty() && !oci::carries_streams(oci_listener->protocol))
      found.insert("it takes only the hosts that match " + listener.hostname);
    const auto& stored = found_.stored.listeners.at(listener.name);
    for (const auto& name : stored.hostnames)
      found.insert("it loses the virtual hostname " + name);
    if (stored.idle != oci_listener->idle)
      found.insert("its idle timeout becomes that of idleTimeoutSeconds");
    const auto& old = stored.tls;
    const auto& now = oci_listener->tls;
    if (old && now && (old->versions != now->versions || old->cipher_suite != now->cipher_suite))
      found.insert(fmt::format("it offers {} with {}, not {} with {}",
                               fmt::join(now->versions, ", "), now->cipher_suite,
                               fmt::join(old->versions, ", "), old->cipher_suite));
    if (old && now && old->verify_depth == 0 && now->verify_depth > 0)
      found.insert("it demands a client certificate");
    if (listener.tls.certificates.size() > 1)
      found.insert("its further certificates begin to be presented");
  }

  const oci::configuration& wanted() const { return next_.plan.desired.wanted; }

  const existing_setup& found_;
  const takeover_plan& next_;
  std::vector<old_rule> old_rules_;
  std::map<std::string, notes> by_subject_;
};

} // namespace

std::vector<std::string> changes_in(const existing_setup& found, const takeover_plan& next) {
  return change_finder{found, next}.find();
}

} // namespace troupe::takeover
