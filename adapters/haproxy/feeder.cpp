#include "adapters/haproxy/feeder.hpp"

#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/refusals.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/x509.hpp"

namespace troupe::haproxy {
namespace {

/// What comes meanwhile shares the next reload. It also lets a new worker's first checks end.
constexpr duration reload_spacing = 10s;

constexpr metric reloads{metric::type::counter, "troupe_fallback_reloads_total",
                         "Configurations given to HAProxy, by whether it took them."};
constexpr metric endpoint_updates{metric::type::counter, "troupe_fallback_endpoint_updates_total",
                                  "Endpoints added to HAProxy or taken from it without a reload."};
constexpr metric old_workers{
    metric::type::gauge, "troupe_fallback_old_workers",
    "Workers that a reload has replaced, and that still have connections."};
constexpr metric refused_routes{metric::type::gauge, "troupe_fallback_refused_routes",
                                "Routes that HAProxy does not serve as they are written."};
constexpr metric lost_records{metric::type::counter, "troupe_fallback_lost_records_total",
                              "Requests that are missing from the access log and the metrics."};

} // namespace

feeder::feeder(engine_options options, check_reader& checks, const log_receiver& requests,
               std::stop_token stop)
    : options_(std::move(options)),
      checks_(checks),
      requests_(requests),
      haproxy_(options_, std::bind_front(&check_reader::notice, &checks), std::move(stop)),
      fixed_sections_(fixed_sections(options_, requests.port())) {
  options_.meter->record(reloads, {{"result", "success"}}, 0);
  options_.meter->record(reloads, {{"result", "failure"}}, 0);
  for (const auto* family : {&endpoint_updates, &old_workers, &refused_routes, &lost_records})
    options_.meter->record(*family, {}, 0);
}

result<done> feeder::load(proxy_plan plan) {
  if (has_ended_)
    return failure{fault::unavailable, "HAProxy has stopped"};
  const auto changes = config_.follow(plan_, plan, options_);
  if (worker_)
    worker_->expect(changes, config_.routes->data());
  plan_ = std::move(plan);
  if (!last_reload_) {
    const auto certificate = read_certificate();
    if (!certificate)
      return certificate.error();
    config_.own_certificate = *certificate;
  }
  return apply();
}

// A reload comes before the runtime API, so that no route is switched to an upstream that has no
// section yet. If it fails, the worker that serves still gets all that it can take.
result<done> feeder::apply() {
  auto ended = reload_if_due();
  if (const auto followed = follow(); !followed) {
    forget_worker(followed.error());
    ended = may_reload(need()) ? reload() : followed;
  }
  if (ended && need() == reload_need::urgent)
    return failure{fault::unavailable, "a reload is needed, and waits for an old worker's last "
                                       "connections to end. To end them, replace the pod"};
  return ended;
}

result<done> feeder::reload_if_due() {
  if (!may_reload(need()))
    return done{};
  if (auto checked = leave_out_refused(); !checked)
    return checked;
  // What has been left out may be all that needed the reload.
  return may_reload(need()) ? reload() : done{};
}

reload_need feeder::need() const {
  return worker_ ? worker_->need_for(config_) : reload_need::urgent;
}

/// Some room is kept for each more pressing kind of reload.
bool feeder::has_room_for(reload_need need) const {
  const auto most = capacity_within(options_).old_workers;
  if (need == reload_need::patient)
    return old_workers_.size() < most / 2;
  return old_workers_.size() < (need == reload_need::prompt ? most * 3 / 4 : most);
}

bool feeder::may_reload(reload_need need) const {
  if (need == reload_need::none || !has_room_for(need))
    return false;
  return need != reload_need::patient || !last_reload_
         || std::chrono::steady_clock::now() >= *last_reload_ + reload_spacing;
}

result<done> feeder::check(const configuration& config) const {
  return haproxy_.check(worker{config, plan_, options_}.files(fixed_sections_));
}

result<done> feeder::leave_out_refused() {
  auto found = find_refused(config_, [this](const auto& trial) { return check(trial); });
  if (!found || !found->empty())
    options_.meter->record(reloads, {{"result", "failure"}}, 1);
  if (!found)
    return found.error();
  for (const auto& why : *found | std::views::values)
    say(log_level::error, "leaving out a backend or a certificate. " + why);
  if (worker_)
    worker_->expect({.upstreams = map_to_set(*found, [](const auto& each) { return each.first; })},
                    config_.routes->data());
  config_.refused.merge(*found);
  return done{};
}

result<done> feeder::reload() {
  checks_.collect_unmarked_ports();
  worker next{config_, plan_, options_};
  auto served = haproxy_.serve(next.files(fixed_sections_));
  options_.meter->record(reloads, {{"result", served ? "success" : "failure"}}, 1);
  if (served) {
    worker_ = std::move(next);
    checks_.start_again(worker_->take_section_changes());
  }
  // After a timeout the new worker may yet come.
  if (served.failed_with(fault::timed_out))
    worker_.reset();
  if (served || last_reload_)
    last_reload_ = std::chrono::steady_clock::now();
  share_memory();
  return served;
}

result<done> feeder::follow() {
  if (!worker_)
    return done{};
  const auto changes = worker_->follow(config_, plan_);
  if (!changes)
    return changes.error();
  options_.meter->record(endpoint_updates, {}, *changes);
  checks_.follow(worker_->take_section_changes());
  // What the runtime API refuses may need a reload, or may be refused by that too.
  const auto& shortfalls = worker_->shortfalls();
  if (std::exchange(checked_shortfalls_, shortfalls) == shortfalls || shortfalls.empty())
    return done{};
  const auto refused_before = config_.refused.size();
  return leave_out_refused() && config_.refused.size() > refused_before ? follow() : done{};
}

void feeder::forget_worker(const failure& why) {
  say(log_level::warning, "HAProxy must be reloaded, since an order failed: " + to_string(why));
  worker_.reset();
}

string_map feeder::refusals() const {
  auto reasons = config_.refused;
  if (worker_ && !has_room_for(reload_need::patient))
    for (const auto& part : worker_->shortfalls() | std::views::keys)
      reasons[part] = "it needs a reload, which waits for an old worker's last connections to end";
  for (const auto& [id, settings] : config_.backends)
    if (settings.is_external && plan_.service_of(settings.target).external_addresses.empty())
      reasons.emplace(id, "DNS has given its ExternalName no IPv4 address that a route may use");
  return config_.by_route(reasons, plan_);
}

void feeder::look_around() {
  if (has_ended_ || !last_reload_)
    return;
  if (haproxy_.has_died()) {
    has_ended_ = true;
    say(log_level::error, "HAProxy has died");
    if (options_.on_fatal)
      options_.on_fatal();
    return;
  }
  if (!old_workers_.empty())
    share_memory();
  if (const auto swept = worker_ ? worker_->sweep(config_) : done{}; !swept)
    forget_worker(swept.error());
  follow_certificate();
  if (std::chrono::steady_clock::now() >= *last_reload_ + reload_spacing && may_reload(need()))
    if (const auto applied = apply(); !applied)
      say(log_level::error, "cannot reload: " + to_string(applied.error()));
  const auto lost = requests_.lost();
  options_.meter->record(lost_records, {}, lost - std::exchange(lost_records_, lost));
  options_.meter->record(refused_routes, {}, static_cast<double>(refusals().size()));
}

void feeder::share_memory() {
  old_workers_ = haproxy_.old_workers().value_or(old_workers_);
  options_.meter->record(old_workers, {}, static_cast<double>(old_workers_.size()));
  const auto limits = capacity_within(options_, sum_of(old_workers_, bytes_held_by));
  std::ignore = ask(options_.work_dir / worker_socket, commands_for(limits));
}

void feeder::follow_certificate() {
  // The two files may be caught between writes. They are read again in a moment.
  const auto certificate = read_certificate();
  if (!certificate || *certificate == config_.own_certificate
      || *certificate == refused_certificate_)
    return;
  auto renewed = config_;
  renewed.own_certificate = *certificate;
  auto served = check(renewed);
  refused_certificate_ = served.failed_with(fault::rejected) ? *certificate : secret_text{};
  if (served) {
    config_ = std::move(renewed);
    served = apply();
  }
  if (served)
    say(log_level::info, "serving a new certificate");
  else
    say(log_level::error, "cannot serve the new certificate: " + to_string(served.error()));
}

result<secret_text> feeder::read_certificate() {
  const auto chain = read_file(options_.certificate_dir / "tls.crt");
  const auto key = read_file(options_.certificate_dir / "tls.key");
  if (!chain || !key)
    return chain ? key.error() : chain.error();
  // Parsing a key takes a millisecond, and the files are read every second.
  const secret_text files{*chain + *key};
  if (!chain->empty() && files == last_read_.files)
    return last_read_.pem;
  const auto pair = read_key_pair(*chain, *key);
  if (!pair)
    return failure{fault::rejected, "the proxy's certificate is unusable: " + pair.error().message};
  last_read_ = {files, joined_pem(*pair)};
  return last_read_.pem;
}

void feeder::drain(duration patience) {
  has_ended_ = true;
  haproxy_.drain(patience);
}

void feeder::say(log_level level, const std::string& message) const {
  if (options_.log)
    options_.log->write({.level = level, .actor = "HAProxy", .message = message});
}

} // namespace troupe::haproxy
