#include "adapters/haproxy/worker.hpp"

#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/records.hpp"
#include "adapters/haproxy/request_log.hpp"

namespace troupe::haproxy {
namespace {

std::set<std::string> ids_of_upstreams(const route_data& routes) {
  std::set<std::string> ids;
  routes.upstreams.for_each(
      [&](const std::string& id, const upstream& /*destination*/) { ids.insert(ids.end(), id); });
  return ids;
}

wanted_backends wanted_for(const std::set<std::string>& ids, const configuration& config) {
  wanted_backends wanted;
  for (const auto& id : ids)
    wanted.emplace_hint(wanted.end(), id, config.accepted_backend(id));
  return wanted;
}

void want_all(runtime_map& map, const leased_map<std::string>& source) {
  source.for_each([&](const std::string& key, const std::string& value) { map.want(key, &value); });
}

void want_changed(runtime_map& map, const leased_map<std::string>& source,
                  const std::set<std::string>& keys) {
  for (const auto& key : keys)
    map.want(key, source.find(key));
}

std::string upstream_record_of(const upstream& destination, const section_pair* pair) {
  lua_table record;
  record.add_text("service", to_log_field(destination.target));
  if (pair == nullptr)
    return record.add_text("why", "HAProxy cannot serve the backend; the route's status says why")
        .str();
  const auto& cookie = pair->settings().cookie;
  return record.add_text("section", pair->names().front())
      .add("cookie", cookie ? haproxy::record_of(*cookie) : "")
      .str();
}

} // namespace

// A mark that is withdrawn must stop working at once, so the index has no delay.
worker::worker(const configuration& config, const proxy_plan& plan, const engine_options& options)
    : api_(options.work_dir / worker_socket),
      passed_sections_(config.passed.sections),
      tls_(config.accepted_certificates(), config.accepted_authorities()),
      unsettled_(ids_of_upstreams(config.routes->data())),
      pool_(wanted_for(unsettled_, config), plan),
      checks_("checks.map", removal_delay),
      upstreams_("upstreams.map", removal_delay),
      records_("records.map", removal_delay),
      index_("index.map", 0s),
      shortcuts_(shortcuts_map, shortcut_delay, no_shortcut),
      shortcut_prefixes_(shortcut_prefixes_map, shortcut_delay, no_shortcut) {
  const auto& routes = config.routes->data();
  want_all(records_, routes.records);
  want_all(index_, routes.index);
  want_all(shortcuts_, routes.shortcuts);
  want_all(shortcut_prefixes_, routes.shortcut_prefixes);
  for (const auto& id : std::exchange(unsettled_, {})) {
    want_sections(pool_.pair_of(id), true);
    want_upstream(id, routes);
  }
  for (auto* map : {&checks_, &upstreams_, &records_, &index_, &shortcuts_, &shortcut_prefixes_})
    map->start();
}

string_map worker::files(const std::string& fixed_sections) const {
  string_map all{router_files().begin(), router_files().end()};
  all[main_file] = fixed_sections + join(passed_sections_, "") + pool_.text();
  tls_.add_files(all);
  for (const auto* map :
       {&checks_, &upstreams_, &records_, &index_, &shortcuts_, &shortcut_prefixes_})
    map->add_file(all);
  return all;
}

void worker::expect(const route_changes& changes, const route_data& routes) {
  want_changed(records_, routes.records, changes.records);
  want_changed(index_, routes.index, changes.index);
  want_changed(shortcuts_, routes.shortcuts, changes.shortcuts);
  want_changed(shortcut_prefixes_, routes.shortcut_prefixes, changes.shortcut_prefixes);
  unsettled_.insert(changes.upstreams.begin(), changes.upstreams.end());
}

reload_need worker::need_for(const configuration& config) const {
  if (!std::ranges::includes(passed_sections_, config.passed.sections))
    return reload_need::urgent;
  const auto wanted = wanted_for(unsettled_, config);
  const auto shortage = pool_.shortage_for(wanted);
  const auto lacks_authorities = [this](const backend* each) {
    return each != nullptr && !tls_.can_take(each->authorities_file, each->authorities);
  };
  if (shortage.contains({}) || shortage.contains({.is_stream = true})
      || shortage.contains({.is_tried_once = true})
      || std::ranges::any_of(wanted | std::views::values, lacks_authorities))
    return reload_need::prompt;
  const bool is_whole =
      shortage.empty() && shortfalls_.empty() && passed_sections_ == config.passed.sections;
  return is_whole ? reload_need::none : reload_need::patient;
}

// Nothing is referred to before it is there, and no shortcut outlasts the answer that it gives.
result<int> worker::follow(const configuration& config, const proxy_plan& plan) {
  shortfalls_.clear();
  assign_sections(wanted_for(unsettled_, config));
  if (const auto ended = follow_certificates(config); !ended)
    return ended.error();
  if (const auto ended = checks_.flush(api_); !ended)
    return ended.error();
  auto changes = follow_servers(plan);
  if (!changes)
    return changes;
  for (const auto& id : unsettled_)
    want_upstream(id, config.routes->data());
  std::erase_if(unsettled_, [this](const auto& id) { return !shortfalls_.contains(id); });
  for (auto* map : {&records_, &shortcut_prefixes_, &shortcuts_, &upstreams_, &index_})
    if (const auto ended = map->flush(api_); !ended)
      return ended.error();
  return changes;
}

void worker::assign_sections(const wanted_backends& wanted) {
  for (const auto& id : unsettled_)
    want_sections(pool_.pair_of(id), false);
  for (const auto& id : pool_.assign(wanted))
    shortfalls_[id] = "no section with its settings is spare";
  for (const auto& id : unsettled_)
    want_sections(pool_.pair_of(id), true);
}

result<done> worker::follow_certificates(const configuration& config) {
  const auto wanted = config.accepted_certificates();
  for (const auto& [file, each] : wanted)
    if (const auto put = tls_.put(file, each, api_); !put)
      if (auto noted = note(file, put.error()); !noted)
        return noted;
  return tls_.remove_all_but(wanted, api_);
}

result<int> worker::follow_servers(const proxy_plan& plan) {
  int changes = 0;
  for (const auto& id : unsettled_) {
    auto* const pair = pool_.pair_of(id);
    if (pair == nullptr)
      continue;
    const auto& settings = pair->settings();
    const auto trusted =
        tls_.put_authorities(settings.authorities_file, settings.authorities, api_);
    const auto made = trusted ? pair->follow(plan, api_) : trusted.error();
    if (made)
      changes += *made;
    else if (const auto noted = note(id, made.error()); !noted)
      return noted.error();
  }
  return changes;
}

result<done> worker::note(const std::string& part, const failure& why) {
  if (why.kind != fault::rejected)
    return why;
  shortfalls_[part] = why.message;
  return done{};
}

void worker::want_sections(const section_pair* pair, bool is_in_use) {
  if (pair == nullptr)
    return;
  const auto& settings = pair->settings();
  const auto& path = settings.check.path;
  for (const auto& name : pair->names()) {
    checks_.want(name, is_in_use && !path.empty() ? &path : nullptr);
    section_changes_[name] = is_in_use ? std::optional{settings.target} : std::nullopt;
  }
}

void worker::want_upstream(const std::string& id, const route_data& routes) {
  const auto* const destination = routes.upstreams.find(id);
  const auto* const pair = pool_.pair_of(id);
  const auto record = destination != nullptr ? upstream_record_of(*destination, pair) : "";
  upstreams_.want(id, destination != nullptr ? &record : nullptr);
  shortcuts_.want(id, nullptr);
  index_.want_none_under(id + "/");
  if (pair == nullptr)
    return;
  const bool has_cookie = pair->settings().cookie.has_value();
  if (const auto shortcut = shortcut_to(pair->names().front()); !has_cookie)
    shortcuts_.want(id, &shortcut);
  if (has_cookie || routes.pinned.find(id) != nullptr)
    for (const auto& server : pair->servers() | std::views::keys)
      index_.want(id + "/" + pin_of(server), &server);
  if (routes.plain_authorisers.find(id) != nullptr && !pair->servers().empty()) {
    const auto address = address_in(pair->servers().begin()->second);
    index_.want(id + "/endpoint", &address);
  }
}

result<done> worker::sweep(const configuration& config) {
  pool_.sweep(api_);
  tls_.sweep(config.accepted_authorities(), config.client_certificates, api_);
  for (auto* map : {&checks_, &upstreams_, &records_, &shortcuts_, &shortcut_prefixes_})
    if (auto swept = map->sweep(api_); !swept)
      return swept;
  return done{};
}

} // namespace troupe::haproxy
