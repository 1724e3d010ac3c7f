#include "actors/rules/observed/marks.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/oci_listeners.hpp"
#include "messages/proxy/listener_header.hpp"

#include <algorithm>
#include <charconv>

namespace troupe::rules {
namespace {

/// 130 bits.
constexpr std::size_t secret_length = 26;
const std::string provisional_prefix = "created-";

/// A pod that is terminating is not asked what it believes, and may be of a release that knows only
/// format 1.
bool sends_only_to_asked_pods(const oci::configuration& observed, const backend_supply& supply,
                              const names& naming) {
  const auto asked = destinations_of(supply.proxy->target, supply);
  return asked
         && std::ranges::includes(asked->backends,
                                  active_backends(backends_in(observed, naming.default_set())));
}

} // namespace

std::string provisional_id(const std::string& attempt, balancer type) {
  return provisional_prefix + (type == balancer::network ? "networkloadbalancer-" : "")
         + digest(attempt, 12);
}

marks::marks(const std::vector<gateway_input>& serving, const oci::configuration& observed,
             const backend_supply& supply, const names& naming)
    : load_balancer_id_(serving.front().intent->load_balancer_id),
      has_creator_(
          std::ranges::any_of(serving, [](const auto& each) { return each.intent->is_creator; })),
      key_(supply.proxy ? supply.proxy->mark_key : secret_text{}) {
  for (const auto& [name, set] : observed.rule_sets)
    for (const auto& edit : set.rules.header_edits)
      if (edit.name == listener_header)
        add_held(edit.value.value_or(""), name, naming);
  for (auto& [port, mark] : outgoing_)
    mark.is_due = supply.proxy && sends_only_to_asked_pods(observed, supply, naming)
                  && supply.proxy->loaded->contains(digest_of_mark(secret_mark(port)));
}

void marks::add_held(const std::string& mark, const std::string& rule_set_name,
                     const names& naming) {
  const auto id = mark.substr(0, mark.find(':'));
  const bool has_ocid = id == load_balancer_id_;
  if (id == mark || !(has_ocid || id.starts_with(provisional_prefix)))
    return;
  int port = 0;
  std::from_chars(mark.data() + id.size() + 1, mark.data() + mark.size(), port);
  const auto stem = format_1_mark(id, port);
  if (!naming.is_on_port(rule_set_name, port))
    return;
  const bool has_secret =
      mark.starts_with(stem + ":") && mark.size() == stem.size() + 1 + secret_length;
  const bool is_of_format_1 = has_ocid && mark == stem;
  const bool may_be_copied = !has_ocid && !has_creator_;
  if (has_secret && !may_be_copied)
    held_[port].insert(mark);
  else if (has_secret || is_of_format_1)
    outgoing_[port] = {mark};
}

header_edit marks::wanted_on(int port) const {
  const auto* const outgoing = find_or_null(outgoing_, port);
  const bool keeps_it = outgoing != nullptr && !outgoing->is_due && !held_.contains(port);
  return {header_edit::side::request, listener_header,
          keeps_it ? outgoing->text : secret_mark(port)};
}

bool marks::has_format_1() const {
  return std::ranges::any_of(outgoing_, [&](const auto& each) {
    return each.second.text == format_1_mark(load_balancer_id_, each.first);
  });
}

std::map<std::string, int> marks::to_believe(const std::set<int>& ports) const {
  std::map<std::string, int> believed;
  for (const int port : ports)
    believed[digest_of_mark(secret_mark(port))] = port;
  for (const auto& [port, on_port] : held_)
    for (const auto& mark : on_port)
      believed[digest_of_mark(mark)] = port;
  for (const auto& [port, mark] : outgoing_)
    believed[digest_of_mark(mark.text)] = port;
  return believed;
}

bool marks::are_on_all_requests(const oci::configuration& observed, const names& naming) const {
  const auto believed = to_believe({});
  return std::ranges::all_of(observed.listeners, [&](const auto& each) {
    const oci::listener& listener = each.second;
    const auto is_its_mark = [&](const header_edit& edit) {
      const auto found = believed.find(digest_of_mark(edit.value.value_or("")));
      return edit.name == listener_header && found != believed.end()
             && found->second == listener.port;
    };
    // A GRPC listener has a default set of its own, but only until the proxy is on.
    const bool is_about_to =
        naming.is_ours(listener.name) && listener.protocol == oci::grpc_protocol;
    return !(is_about_to || leads_to(observed, listener, naming.default_set()))
           || std::ranges::any_of(rules_of(listener, observed).header_edits, is_its_mark);
  });
}

std::string marks::secret_mark(int port) const {
  const auto stem = format_1_mark(load_balancer_id_, port);
  return held_.contains(port) ? *held_.at(port).begin()
                              : stem + ":" + digest(stem + " " + key_.reveal(), secret_length);
}

} // namespace troupe::rules
