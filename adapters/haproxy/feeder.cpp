#include "adapters/haproxy/feeder.hpp"

#include "adapters/system/system.hpp"
#include "adapters/system/x509.hpp"

namespace troupe::haproxy {
namespace {

constexpr duration reload_spacing = 200ms;

constexpr metric reloads{metric::type::counter, "troupe_fallback_reloads_total",
                         "Configurations given to HAProxy, by whether it took them."};
constexpr metric endpoint_updates{metric::type::counter, "troupe_fallback_endpoint_updates_total",
                                  "Endpoints added to HAProxy or taken from it without a reload."};

} // namespace

feeder::feeder(engine_options options, check_reader& checks, std::stop_token stop)
    : options_(std::move(options)), checks_(checks), haproxy_(options_, std::move(stop)) {
  options_.meter->record(reloads, {{"result", "success"}}, 0);
  options_.meter->record(reloads, {{"result", "failure"}}, 0);
  options_.meter->record(endpoint_updates, {}, 0);
}

result<done> feeder::load(proxy_plan plan) {
  if (has_ended_)
    return failure{fault::unavailable, "HAProxy has stopped"};
  has_plans_tables_ = has_plans_tables_ && differ_only_in_endpoints(plan, plan_);
  plan_ = std::move(plan);
  // The tables go first, since the old ones may use a Service that the plan no longer has.
  const auto tables = has_plans_tables_ ? done{} : load_tables();
  has_plans_tables_ = static_cast<bool>(tables);
  const auto endpoints = config_ ? follow_endpoints() : done{};
  return tables ? endpoints : tables;
}

result<done> feeder::load_tables() {
  auto config = configure(plan_, options_);
  if (config == config_)
    return done{};
  const auto certificate = config_ ? certificate_ : read_certificate();
  if (!certificate)
    return certificate.error();
  return reload(std::move(config), *certificate);
}

result<done> feeder::reload(configuration config, const secret_text& certificate) {
  std::this_thread::sleep_until(last_reload_ + reload_spacing);
  checks_.catch_up();
  checks_.collect_unmarked_ports();
  haproxy_.limit_old_workers();
  auto files = config.files;
  files[main_file] = main_text(config, plan_);
  files[certificate_file] = certificate.reveal();
  auto served = haproxy_.serve(files);
  last_reload_ = std::chrono::steady_clock::now();
  options_.meter->record(reloads, {{"result", served ? "success" : "failure"}}, 1);
  if (served) {
    servers_.emplace(options_.work_dir / worker_socket, config.backends, plan_);
    sections_by_port sections;
    for (const auto& each : config.backends)
      if (each.target)
        sections.emplace(*each.target, each.name);
    checks_.worker_started(std::move(sections));
    config_ = std::move(config);
    certificate_ = certificate;
  } else if (served.failed_with(fault::timed_out)) {
    // The new worker may yet come.
    servers_.reset();
  }
  return served;
}

result<done> feeder::follow_endpoints() {
  if (servers_) {
    const auto changes = servers_->follow(plan_);
    if (changes) {
      options_.meter->record(endpoint_updates, {}, *changes);
      return done{};
    }
    say(log_level::warning, "reloading to change endpoints: " + to_string(changes.error()));
    servers_.reset();
  }
  return reload(*config_, certificate_);
}

void feeder::look_around() {
  if (has_ended_ || !config_)
    return;
  if (haproxy_.has_died()) {
    has_ended_ = true;
    say(log_level::error, "HAProxy has died");
    if (options_.on_fatal)
      options_.on_fatal();
    return;
  }
  if (servers_)
    servers_->sweep();
  checks_.catch_up();
  follow_certificate();
}

void feeder::follow_certificate() {
  // The two files may be caught between writes. They are read again in a moment.
  const auto certificate = read_certificate();
  if (!certificate || *certificate == certificate_ || *certificate == refused_certificate_)
    return;
  const auto served = reload(*config_, *certificate);
  refused_certificate_ = served.failed_with(fault::rejected) ? *certificate : secret_text{};
  if (served)
    say(log_level::info, "serving a new certificate");
  else
    say(log_level::error, "cannot serve the new certificate: " + to_string(served.error()));
}

result<secret_text> feeder::read_certificate() const {
  const auto chain = read_file(options_.certificate_dir / "tls.crt");
  const auto key = read_file(options_.certificate_dir / "tls.key");
  if (!chain || !key)
    return chain ? key.error() : chain.error();
  const auto pair = read_key_pair(*chain, *key);
  if (!pair)
    return failure{fault::rejected, "the proxy's certificate is unusable: " + pair.error().message};
  return joined_pem(*pair);
}

void feeder::drain(duration patience) {
  has_ended_ = true;
  haproxy_.drain(patience, config_ && config_->has_passed_ports);
}

void feeder::say(log_level level, const std::string& message) const {
  if (options_.log)
    options_.log->write({.level = level, .actor = "HAProxy", .message = message});
}

} // namespace troupe::haproxy
