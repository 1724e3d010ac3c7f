#include "adapters/takeover/recognition.hpp"

#include "actors/rules/observed/name_aliases.hpp"
#include "actors/rules/resolve/intents.hpp"
#include "adapters/takeover/old_names.hpp"

#include <algorithm>

namespace troupe::takeover {
namespace {

std::string without_space(std::string pem) {
  std::erase_if(pem, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return pem;
}

/// First every old part gets a name that nothing wants, so that it counts as Troupe's and would be
/// removed. Then those that Troupe has a use for get the names that it wants.
class recogniser {
public:
  explicit recogniser(const existing_setup& found) : found_(found), stored_(found.stored) {}

  takeover_plan recognise() && {
    for (const auto& listener : found_.subject->listeners) {
      claim_listener(listener);
      for (const auto& ref : listener.tls.certificates)
        claim_certificates(ref.key);
    }
    claim_sets();
    for (const auto& [name, origin] : origins_of_rules(found_))
      if (has_rule(name))
        aliases_.rules[name] = rules::rule_name(origin.source->id(), origin.index);
    match_certificates();
    match_sets(assess().placed);
    return {aliases_, assess()};
  }

private:
  template <class Child>
  bool claim(string_map& names, const oci::by_name<Child>& children,
             const std::string& name) const {
    return children.contains(name) && !found_.naming.is_ours(name)
           && names.emplace(name, found_.naming.labelled("old", name)).second;
  }

  /// One old part stands for one of Troupe's, and only if there is none of that name yet.
  template <class Child>
  static void match(string_map& names, const oci::by_name<Child>& children,
                    const std::string& old_name, const std::string& our_name) {
    if (names.contains(old_name) && !children.contains(our_name)
        && !contains(names, our_name, &string_map::value_type::second))
      names[old_name] = our_name;
  }

  void claim_listener(const listener& listener) {
    for (const auto& name : old_names::policies(listener.name))
      claim(aliases_.policies, stored_.policies, name);
    if (!claim(aliases_.listeners, stored_.listeners, listener.name))
      return;
    const auto& old = stored_.listeners.at(listener.name);
    const auto name = found_.naming.for_listener({old.port});
    match(aliases_.listeners, stored_.listeners, listener.name, name);
    match(aliases_.policies, stored_.policies, old.routing_policy, name);
    if (old.protocol == oci::http2_protocol)
      aliases_.http2_ports.insert(old.port);
  }

  void claim_certificates(const object_key& secret_key) {
    const auto prefix = old_names::certificate_prefix(secret_key);
    for (const auto& [name, bundle] : stored_.certificates)
      if (name.starts_with(prefix)
          && name.find_first_not_of("0123456789", prefix.size()) == std::string::npos)
        claim(aliases_.certificates, stored_.certificates, name);
  }

  void claim_sets() {
    const auto claim_set = [&](const std::string& name) {
      claim(aliases_.backend_sets, stored_.backend_sets, name);
    };
    claim_set(old_names::default_set(found_.subject->meta.key.name));
    for (const auto& listener : found_.subject->listeners) {
      claim_set(old_names::network_set(listener.name));
      for (const auto& each : found_.routes)
        if (&each->route_kind() == &tls_route::type)
          claim_set(old_names::tls_route_set(each->meta.key, listener.name));
    }
    // Someone else's set could well be called namespace-service, so that form needs a rule as
    // proof.
    for (const auto& each : found_.services)
      for (const auto& port : each->ports)
        if (!found_.naming.is_for_network())
          claim_set(old_names::backend_sets(each->meta.key, port.number).front());
    const auto origins = origins_of_rules(found_);
    for (const auto& [name, ours] : aliases_.policies)
      for (const auto& rule : stored_.policies.at(name).rules)
        if (origins.contains(rule.name))
          claim_set(rule.backend_set);
  }

  bool has_rule(const std::string& name) const {
    return std::ranges::any_of(aliases_.policies, [&](const auto& policy) {
      return contains(stored_.policies.at(policy.first).rules, name, &oci::routing_rule::name);
    });
  }

  /// The old name changes with any edit of the Secret, so it is the contents that are compared. One
  /// that differs, or whose Secret is of no use now, stands as that Secret's last good certificate.
  void match_certificates() {
    for (const auto& [point, tls_termination] : found_.input.intent->terminations) {
      const auto& offered = tls_termination.certificates.front();
      const auto stem = found_.naming.certificate_stem(offered.secret_key, "");
      for (const auto& [name, listener] : stored_.listeners) {
        if (listener.port != point.port || !listener.tls
            || !listener.tls->certificate_name.starts_with(
                old_names::certificate_prefix(offered.secret_key)))
          continue;
        const auto& chain = stored_.certificates.at(listener.tls->certificate_name).chain;
        const bool is_current =
            offered.keys && without_space(offered.keys->chain) == without_space(chain);
        match(aliases_.certificates, stored_.certificates, listener.tls->certificate_name,
              rules::certificate_name(stem, is_current ? offered.keys->chain : chain));
      }
    }
  }

  void match_sets(const rules::placement& placed) {
    std::set<std::string> used;
    const auto match_set = [&](const std::string& old_name, const std::string& our_name) {
      if (stored_.backend_sets.contains(old_name) && used.insert(old_name).second)
        match(aliases_.backend_sets, stored_.backend_sets, old_name, our_name);
    };
    match_set(old_names::default_set(found_.subject->meta.key.name), found_.naming.default_set());
    for (const auto& [name, ours] : aliases_.listeners)
      if (const auto& old = stored_.listeners.at(name); oci::carries_streams(old.protocol))
        match_set(old.default_backend_set, ours);
    for (const auto& [name, group] : placed.sets)
      if (const auto& target = group.members.front().target; group.identity.empty())
        for (const auto& old_name : old_names::backend_sets(target.service, target.port))
          match_set(old_name, name);
  }

  rules::assessment assess() const {
    auto intent = *found_.input.intent;
    rules::add_aliases(intent, aliases_);
    const std::vector<rules::gateway_input> serving{
        {share(std::move(intent)), found_.input.routes}};
    const oci::load_balancer renamed{.config = rules::with_our_names(stored_, aliases_)};
    return rules::assess({"",
                          {found_.naming},
                          rules::limits_for(serving, found_.limits),
                          share(serving),
                          share(found_.supply),
                          share(renamed)});
  }

  const existing_setup& found_;
  const oci::configuration& stored_;
  name_aliases aliases_;
};

} // namespace

std::map<std::string, rule_origin> origins_of_rules(const existing_setup& found) {
  std::map<std::string, rule_origin> origins;
  for (const auto& each : found.routes)
    for (std::size_t index = 0; index < each->rules.size() && !each->traits().is_stream(); ++index)
      for (auto& name : old_names::rules(each->id(), index, each->rules[index].name))
        origins.emplace(std::move(name), rule_origin{each, index});
  return origins;
}

takeover_plan recognise(const existing_setup& found) {
  return recogniser{found}.recognise();
}

} // namespace troupe::takeover
