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

marks::marks(std::string load_balancer_id, const oci::configuration& observed,
             const backend_supply& supply, const names& naming)
    : load_balancer_id_(std::move(load_balancer_id)),
      key_(supply.proxy ? supply.proxy->mark_key : secret_text{}) {
  for (const auto& [name, set] : observed.rule_sets)
    for (const auto& edit : set.rules.header_edits)
      if (edit.name == listener_header)
        add_held(edit.value.value_or(""), name, naming);
  for (auto& [port, is_due] : format_1_ports_)
    is_due = supply.proxy && sends_only_to_asked_pods(observed, supply, naming)
             && supply.proxy->loaded.contains(digest_of_mark(secret_mark(port)));
}

void marks::add_held(const std::string& mark, const std::string& rule_set_name,
                     const names& naming) {
  if (!mark.starts_with(load_balancer_id_ + ":"))
    return;
  int port = 0;
  std::from_chars(mark.data() + load_balancer_id_.size() + 1, mark.data() + mark.size(), port);
  const auto stem = format_1_mark(load_balancer_id_, port);
  if (!naming.is_on_port(rule_set_name, port))
    return;
  if (mark == stem)
    format_1_ports_[port] = false;
  else if (mark.starts_with(stem + ":") && mark.size() == stem.size() + 1 + secret_length)
    held_[port].insert(mark);
}

header_edit marks::wanted_on(int port) const {
  const bool keeps_format_1 =
      format_1_ports_.contains(port) && !format_1_ports_.at(port) && !held_.contains(port);
  return {header_edit::side::request, listener_header,
          keeps_format_1 ? format_1_mark(load_balancer_id_, port) : secret_mark(port)};
}

std::map<std::string, int> marks::to_believe(const std::set<int>& ports) const {
  std::map<std::string, int> believed;
  for (const int port : ports)
    believed[digest_of_mark(secret_mark(port))] = port;
  for (const auto& [port, on_port] : held_)
    for (const auto& mark : on_port)
      believed[digest_of_mark(mark)] = port;
  for (const auto& [port, is_due] : format_1_ports_)
    believed[digest_of_mark(format_1_mark(load_balancer_id_, port))] = port;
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
