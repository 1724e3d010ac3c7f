#include "adapters/haproxy/dispatch.hpp"

#include "adapters/system/x509.hpp"
#include "messages/base/http_text.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

namespace troupe::haproxy {
namespace {

/// A broken GRPCRoute must give UNAVAILABLE, which is what a gRPC client makes of 503.
const steps fail_closed{{"http-request return status 503 default-errorfiles",
                         "{ req.fhdr(content-type) -m beg application/grpc }"},
                        {"http-request return status 500 default-errorfiles"}};

/// A request meets all the steps of its section, so HAProxy's own answers are spread over several.
constexpr int entries_per_answering_section = 64;

// An entry with several shares counts its requests, and each count picks one of as many slots as
// its weights add up to. A line of splits.map is `<slots>/<stride>/<first slot of each later
// share>`. Each worker starts somewhere else, or else frequent reloads would favour the first few
// slots.
constexpr std::string_view slot_rules = R"(
  stick-table type integer size {} store gpc0
  acl is_split var(req.split) -m found
  http-request set-var(req.share) int(0)
  http-request set-var(req.split) var(req.entry),map_str(splits.map)
  http-request track-sc0 var(req.entry) if is_split
  http-request set-var(proc.start,ifnotset) rand(16000000) if is_split
  http-request set-var(req.slots) var(req.split),field(1,/)
  http-request set-var(req.stride) var(req.split),field(2,/)
  http-request set-var(req.slot) sc0_inc_gpc0,add(proc.start),mul(req.stride),mod(req.slots) if is_split
)";

constexpr std::string_view share_rule = "  http-request set-var(req.share) int({}) if {{ "
                                        "var(req.split),field({},/),sub(req.slot) le 0 }}\n";

constexpr std::string_view target_rules =
    R"(  http-request set-var(txn.target) var(req.entry),concat(.,req.share),map_str(targets.map,not_found/0)
  http-request set-var(txn.steps) var(txn.target),field(2,/),add(0)
)";

/// Steps of this length visit every slot once in a round. The golden ratio spreads them best.
std::int64_t stride_for(std::int64_t slots) {
  auto stride = static_cast<std::int64_t>(static_cast<double>(slots) / std::numbers::phi);
  while (std::gcd(stride, slots) != 1)
    ++stride;
  return stride;
}

/// For people to know it by, in metrics and logs.
std::string label_of(const service_port& target) {
  const auto label = fmt::format("{}_{}_{}", target.service.ns, target.service.name, target.port);
  return is_made_of(label, "-._") ? label : "service";
}

std::string lines_of(const steps& all, int number) {
  std::string lines;
  for (const auto& [action, condition] : all)
    lines += fmt::format("  {} if {{ var(txn.steps) -m int {} }} {}\n", action, number, condition);
  return lines;
}

} // namespace

void dispatcher::add_entry(int number, const proxy_rule& rule, const arrival& from) {
  if (!can_express(rule)) {
    add_answer(number, 0, fail_closed);
    return;
  }
  auto shared_steps = steps_of(rule, from);
  if (rule.redirects() || rule.backends.empty()) {
    if (!rule.redirects())
      append(shared_steps, fail_closed);
    add_answer(number, 0, shared_steps);
    return;
  }

  for (std::size_t share = 0; share < rule.backends.size(); ++share) {
    const auto& each = rule.backends[share];
    auto all = shared_steps;
    append(all, steps_of(each.filters, from));
    if (auto* home = each.destination ? section_for(*each.destination) : nullptr) {
      add_target(number, share, *home, all);
    } else {
      append(all, fail_closed);
      add_answer(number, share, all);
    }
  }
  if (rule.backends.size() > 1)
    add_split(number, rule.backends);
}

dispatcher::section* dispatcher::section_for(const upstream& destination) {
  const auto [known, is_new] = upstreams_.emplace(destination, nullptr);
  if (!is_new)
    return known->second;

  const auto authorities_file = destination.tls ? file_for(destination.tls->authorities) : "";
  if (destination.tls && authorities_file.empty())
    return nullptr;
  auto name = label_of(destination.target);
  if (sections_.contains(name))
    name += fmt::format(":{}", sections_.size());
  const auto& tuning =
      find_or_empty(plan_.service_of(destination.target).tuning, destination.target.key());
  if (auto settings = make_backend(name, destination, tuning, authorities_file))
    known->second = &sections_.emplace(name, section{std::move(*settings)}).first->second;
  return known->second;
}

std::string dispatcher::file_for(const std::string& authorities) {
  const auto [known, is_new] = authority_names_.emplace(authorities, "");
  if (!is_new)
    return known->second;
  if (auto bundle = read_authorities(authorities); !bundle.pem.empty()) {
    known->second = fmt::format("authorities-{}.pem", authority_files_.size());
    authority_files_[known->second] = std::move(bundle.pem);
  }
  return known->second;
}

void dispatcher::add_target(int entry, std::size_t share, section& home, const steps& all) {
  int number = 0;
  if (!all.empty()) {
    const auto [known, is_new] = home.filters.emplace(all, home.filters.size() + 1);
    number = known->second;
    if (is_new)
      home.settings.filters += lines_of(all, number);
  }
  targets_ += fmt::format("{}.{} {}/{}\n", entry, share, home.settings.name, number);
}

void dispatcher::add_answer(int entry, std::size_t share, const steps& all) {
  const auto name = fmt::format("answers.{}", entry / entries_per_answering_section);
  add_target(entry, share, sections_.emplace(name, section{{.name = name}}).first->second, all);
}

void dispatcher::add_split(int entry, const std::vector<proxy_backend>& backends) {
  int unit = 0;
  for (const auto& each : backends)
    unit = std::gcd(unit, each.weight);
  std::int64_t slots = 0;
  std::string starts;
  for (const auto& each : backends) {
    if (slots > 0)
      starts += fmt::format("/{}", slots);
    slots += each.weight / unit;
  }
  splits_ += fmt::format("{} {}/{}{}\n", entry, slots, stride_for(slots), starts);
  ++split_count_;
  most_shares_ = std::max(most_shares_, backends.size());
}

std::string dispatcher::rules() const {
  auto all = fmt::format(slot_rules, split_count_ + 1);
  for (std::size_t share = 1; share < most_shares_; ++share)
    all += fmt::format(share_rule, share, share + 2);
  return all.append(target_rules);
}

string_map dispatcher::files() const {
  auto all = authority_files_;
  all["targets.map"] = targets_;
  all["splits.map"] = splits_;
  return all;
}

std::vector<backend> dispatcher::backends() const {
  return map_to_vector(sections_, [](const auto& each) { return each.second.settings; });
}

} // namespace troupe::haproxy
