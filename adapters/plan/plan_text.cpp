#include "actors/rules/diff/forecast.hpp"
#include "adapters/plan/plan.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/text.hpp"
#include "adapters/views/parts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::plan {
namespace {

using views::part_state;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// The conditions that the cluster holds for the object now, wherever in its status.
std::vector<condition> present_conditions(const planned_object& planned) {
  std::vector<condition> all;
  if (!planned.before)
    return all;
  const auto add = [&](json::view holder) {
    append(all, kubernetes::decode_conditions(holder["conditions"]));
  };
  const auto status = codec_of(*planned.type).encode_status(*planned.before);
  std::ignore = json::read(status.str(), [&](json::view root) {
    add(root);
    for (const auto* list : {"listeners", "parents", "ancestors"})
      std::ranges::for_each(root[list].items(), add);
  });
  return all;
}

bool says_the_same(const condition& one, const condition& other) {
  return std::tie(one.type, one.status, one.reason, one.message)
         == std::tie(other.type, other.status, other.reason, other.message);
}

class printer {
public:
  explicit printer(const full_plan& whole) : plan_(whole) {}

  std::string print() && {
    for (const auto& each : plan_.load_balancers)
      print_load_balancer(each);
    print_statuses();
    print_list("Notes", plan_.notes);
    print_rejections();
    line("Plan: {} to {}; {}.", counted(plan_.writes.size() + plan_.edge_writes.size(), "write"),
         counted(plan_.load_balancers.size(), "load balancer"),
         plan_.rejections.empty() ? "nothing refused"
                                  : counted(plan_.rejections.size(), "refusal"));
    return std::move(text_);
  }

private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + "\n";
  }

  void print_load_balancer(const planned_load_balancer& planned) {
    line("Load balancer {}{}{}", planned.id, planned.gateways.empty() ? "" : ", for Gateway ",
         fmt::join(planned.gateways, " and "));
    const auto before = planned.start();
    std::size_t unchanged = 0;
    for (const auto& each : views::compare(planned.after, &before, {plan_.naming}, planned.split)) {
      if (each.state == part_state::in_sync)
        ++unchanged;
      else
        print_part(each);
    }
    if (unchanged > 0 && planned.before)
      line("    ({} unchanged)", counted(unchanged, "part"));
    if (planned.split.is_on())
      print_rules(planned.split.all_rules);
    print_slots(planned);
    print_writes(planned.id);
    print_edge_writes(planned.id);
    line("");
  }

  void print_part(const views::part& part) {
    const bool is_edit = part.state == part_state::differs;
    const auto* whole = part.state == part_state::missing ? "+" : "-";
    line("  {} {}{}", is_edit ? "~" : whole, part.title,
         part.role.empty() ? "" : " (" + part.role + ")");
    const bool is_reordered = std::ranges::is_permutation(part.desired, part.observed);
    for (const auto& old : part.observed)
      if (is_reordered || !contains(part.desired, old))
        line("      {}{}", is_edit ? "- " : "", old);
    for (const auto& fresh : part.desired)
      if (is_reordered || !contains(part.observed, fresh))
        line("      {}{}", is_edit ? "+ " : "", fresh);
  }

  void print_rules(const std::vector<views::served_rule>& all) {
    const auto on = [&](std::string_view server) {
      return std::ranges::count(all, server, &views::served_rule::server);
    };
    line("");
    line("  Rules: {} on OCI, {} on the fallback proxy", on("oci"), on("proxy"));
    const auto& listed = plan_.routes_in_question;
    for (const auto& [id, index, server, reason, is_guarded] : all)
      if (!listed || listed->contains(id))
        line("    {:<5}  {} {}, rule {}{}: {}",
             server == "oci" ? "OCI" : first_of({server, "none"}), id.kind, to_string(id.key),
             index, is_guarded ? ", with a guard" : "", reason);
  }

  void print_slots(const planned_load_balancer& planned) {
    std::vector<std::string> gauges;
    for (const auto& [name, used, limit] : rules::count_slots(planned.after, planned.limits)) {
      if (!rules::has_slots(balancer_of(planned.id), name))
        continue;
      auto& gauge = gauges.emplace_back(fmt::format("{} of {} {}", used, limit, name));
      std::ranges::replace(gauge, '_', ' ');
    }
    line("");
    line("  Slots used: {}", fmt::join(gauges, ", "));
  }

  void print_writes(const std::string& load_balancer_id) {
    int number = 0;
    for (const auto& noted : plan_.writes) {
      if (noted.load_balancer_id != load_balancer_id)
        continue;
      if (number == 0)
        line("  Writes, in order:");
      line("  {:3}. {}", ++number, to_string(as_write(noted)));
      if (const auto* const creation = std::get_if<oci::new_load_balancer>(&noted.change))
        print_children(creation->children);
    }
    if (number == 0)
      line("  No writes.");
  }

  void print_children(const oci::configuration& created) {
    oci::for_each_child_kind([&](auto children) {
      for (const auto& [name, child] : created.*children)
        line("         with {}", oci::target_of(child));
    });
  }

  void print_edge_writes(const std::string& load_balancer_id) {
    int number = 0;
    for (const auto& [id, change] : plan_.edge_writes) {
      if (id != load_balancer_id)
        continue;
      if (number == 0)
        line("  Writes around it, meanwhile:");
      line("  {:3}. {}", ++number, to_string(change));
      if (const auto* const some = std::get_if<oci::group_rules>(&change.part))
        for (const auto& rule : some->rules)
          line("         {}", to_string(rule.admits));
    }
  }

  void print_statuses() {
    std::vector<std::string> lines;
    for (const auto& planned : plan_.objects) {
      const auto changes = status_lines(planned);
      if (!changes.empty())
        lines.push_back(
            fmt::format("{} {}", planned.type->name, to_string(planned.after->meta.key)));
      append(lines, changes);
    }
    print_list(plan_.is_live ? "Status that would change" : "Status", lines);
  }

  static std::vector<std::string> status_lines(const planned_object& planned) {
    const auto present = present_conditions(planned);
    std::vector<std::string> lines;
    for (const auto& shown : planned.conditions) {
      const auto& state = shown.state;
      if (std::ranges::any_of(present, [&](const auto& old) { return says_the_same(old, state); }))
        continue;
      const bool is_plain = state.status == truth::yes && state.reason == state.type;
      lines.push_back(fmt::format("  {}{}{}={}{}", shown.scope, shown.scope.empty() ? "" : ": ",
                                  state.type, to_string(state.status),
                                  is_plain ? "" : " (" + state.reason + "): " + state.message));
    }
    return lines;
  }

  void print_rejections() {
    print_list("Refused", map_to_vector(plan_.rejections, [](const auto& each) {
                 return fmt::format("{}{}{}: {}", each.origin, each.origin.empty() ? "" : ": ",
                                    each.object, each.message);
               }));
  }

  void print_list(std::string_view title, const std::vector<std::string>& items) {
    if (items.empty())
      return;
    line("{}:", title);
    for (const auto& item : items)
      line("  {}", item);
    line("");
  }

  const full_plan& plan_;
  std::string text_;
};

} // namespace

std::string to_text(const full_plan& whole) {
  return printer{whole}.print();
}

} // namespace troupe::plan
