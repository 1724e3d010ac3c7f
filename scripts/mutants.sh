#!/usr/bin/env bash
# Shows that the tests notice when the code that guards an invariant is removed. It works on a copy
# of the sources, one removal at a time, and fails if a suite still passes.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r CMakeLists.txt CMakePresets.json LICENSE README.md actors adapters cmake config docs helm messages test "$copy"
cd "$copy"
cmake --preset default --log-level=WARNING >/dev/null

survivors=0

# mutant WHAT SUITE FILE OLD NEW
mutant() {
  local original output
  original=$(<"$3")
  if [[ $original != *"$4"* || $original == *"$4"*"$4"* ]]; then
    echo "$3 must hold this exactly once: $4" >&2
    exit 2
  fi
  printf '%s\n' "${original/"$4"/"$5"}" >"$3"
  cmake --build build --target actors_tests -j "$(nproc)" >/dev/null
  if output=$(SEEDS=30 build/test/actors_tests -n -r 600 -s "$2" 2>&1); then
    echo "SURVIVED  $1"
    survivors=$((survivors + 1))
  else
    echo "caught    $1, by $2 $(grep -am1 '^seed' <<<"$output" || true)"
  fi
  printf '%s\n' "$original" >"$3"
}

mutant "the input barrier" simulation actors/load_balancer/input_barrier.cpp \
  'if (!quarantined && awaited.empty())' 'if (false)'
mutant "the retry token" simulation actors/gateway/provisioner.cpp \
  '{self_.permit(), token, {}}' '{self_.permit(), std::to_string(self_.random()()), {}}'
mutant "one reconcile at a time" object_actor actors/runtime/object_actor.cpp \
  'if (!std::exchange(busy_, true))' 'if (true)'
mutant "the wait for a predecessor's write" load_balancer_faults actors/runtime/object_actor.cpp \
  'has_writes_in_flight(own_id())' 'has_writes_in_flight("nobody")'
mutant "read your writes" object_actor actors/runtime/object_actor.cpp \
  'view_->server_shows(subject_, std::move(replaced));' ''
mutant "waiting out work requests" simulation actors/load_balancer/remote_load_balancer.cpp \
  'if (may_be_busy_)' 'if (false)'
mutant "make before break" load_balancer_faults actors/rules/diff/diff.cpp \
  'if (!is_filled(state_, rule.backend_set))' 'if (rule.name.empty())'
mutant "ownership by name" simulation actors/rules/observed/observed_usage.cpp \
  'return naming.is_ours(name)' 'return !name.empty()'
mutant "ownership by tag" gateway actors/rules/progress/progress.cpp \
  'if (!was_created_for(observed, intent.source.uid)' 'if (intent.source.uid.empty()'
mutant "failing closed" load_balancer actors/rules/resolve/lower_to_oci.cpp \
  'lowered.why_closed = reason{cause::broken_backend, {last_broken->message}};' 'lowered.matches.clear();'
mutant "oldest first at a limit" load_balancer actors/rules/place/admission.cpp \
  'auto used = fixed_;' 'auto used = fixed_; std::ranges::reverse(queue);'
mutant "the drain" readiness actors/rules/compile/fill.cpp \
  'held.drain = true;' ''
mutant "drains first" readiness actors/load_balancer/write_scheduler.cpp \
  'return urgency::drain;' 'return urgency::none;'
mutant "a move before other writes" lost_protection actors/rules/diff/diff.cpp \
  '&planner::move_to_proxy,' ''
mutant "the wait for the proxy's checks" lost_protection actors/load_balancer/write_chooser.cpp \
  'proxy_check_patience = 3s' 'proxy_check_patience = 0s'
mutant "the gate's wait for health" readiness actors/rules/progress/gates.cpp \
  'if (known->backend_ids.empty())' 'if (true)'
mutant "the gate's wait for a new leader's report" readiness actors/rules/progress/gates.cpp \
  'return "to report";' 'return std::nullopt;'
mutant "placement by rollout safety" simulation actors/rules/observed/rollout_safety.cpp \
  'return rollout_safety::unprotected_pods;' 'return rollout_safety::safe;'
mutant "the move ahead of a backlog of drains" drain_backlog actors/rules/place/proxy_split.cpp \
  'backlog_ = count_backlog();' ''
mutant "no return in mid-rollout" drain_backlog actors/rules/observed/rollout_safety.cpp \
  'report.has_starting_pods || ' ''
mutant "a set follows its Pods through a long move" lost_protection actors/load_balancer/retained_sets.cpp \
  'return !stops_within(rules::writes_to_drain)' 'return false'
mutant "the wait for a healthy proxy" moves actors/rules/progress/progress.cpp \
  'excluded.backed_off_routes.insert(held.begin(), held.end());' ''
mutant "the wait for the proxy on a full load balancer" moves actors/rules/diff/diff.cpp \
  'fixed.merge(sets_of_backed_off_routes());' ''
mutant "the wait of a redirect for the proxy" moves actors/rules/place/proxy_readiness.cpp \
  'redirecting_.merge(redirecting_listeners_of(route));' '{}'
mutant "no wait in the clear" moves actors/rules/place/proxy_readiness.cpp \
  ' || bypasses_tls_policy(route.tag, rule)' ''
mutant "health in status" placement actors/rules/progress/route_judge.cpp \
  'with_health_.amend(route, with_proxy_.amend(route, judge_on_oci(route)))' 'with_proxy_.amend(route, judge_on_oci(route))'
mutant "one answer for a closed rule's paths" refusals actors/rules/place/place.cpp \
  'mark_bypasses(table);' '{}'
mutant "the proxy for what OCI refuses" refusals actors/load_balancer/load_balancer_actor.cpp \
  'supply.refused = leader_->refusals.standing_at(self_.now());' ''
mutant "the grant of Gateways" placement actors/proxy/table_actor.cpp \
  'if (!grant.gateways.contains(each->meta.uid))' 'if (false)'
mutant "the check before a port is passed through" termination actors/rules/place/pass_through.cpp \
  'needs_no_check() || is_ready()' 'true'
mutant "the wait of a port with several certificates" termination actors/rules/place/pass_through.cpp \
  '!is_asked_for() && has_several_certificates(presented)' 'false'
mutant "the proxy's own ports as backends" termination actors/rules/observed/supply.cpp \
  ' || is_target_port(each.port)' ''
mutant "the wait of a route for its policy" traffic_policy actors/gateway/policy_barrier.cpp \
  '    if (lags)' '    if (false)'
mutant "the ranges that OCI keeps until a rule has left" traffic_policy actors/rules/progress/progress.cpp \
  'excluded.backed_off_targets.insert(kept.begin(), kept.end());' ''
mutant "no way round a policy while the proxy is down" traffic_policy actors/rules/place/place.cpp \
  'is_turning_on() && gets_round_a_policy(entry)' 'false'
mutant "the groups that stay until the own one is ready" edge actors/rules/compile/desired_state.cpp \
  '(is_wanted && !supply.has_every_rule)' 'false'
mutant "only our own security rules" edge actors/rules/edge/network_rules.cpp \
  'rule.description == description_' '!rule.id.empty()'
mutant "the hold of another cluster" address actors/gateway/provisioner.cpp \
  '!here.holds(*earlier)' 'false'
mutant "the end of a creation that failed with its children" creation actors/gateway/provisioner.cpp \
  'leave_out_first_children(*listed, record());' 'leave_out_first_children(*listed, {});'
mutant "the wait of the first listeners for a firewall" creation actors/rules/progress/progress.cpp \
  'if (supply.awaits_firewall)' 'if (supply.awaits_firewall && placed.routes.empty())'
mutant "one load balancer for each mark" creation actors/gateway/grants_actor.cpp \
  '.first->second != own;' '.first->second.empty();'
mutant "the client token" ec2_simulation actors/ec2/launcher.cpp \
  'record.client_token(),' 'std::to_string(self_.random()()),'
mutant "waiting for a lost launch" ec2_simulation actors/ec2/launcher.cpp \
  'co_return launched_ || !may_have_launched();' 'co_return true;'
mutant "the wait for a launch that is in doubt" ec2 actors/ec2/launcher.cpp \
  'if (needs_new_token && is_in_doubt)' 'if (false)'
mutant "judging again a route whose Service has changed" costs actors/rules/progress/route_changes.cpp \
  'return !services.empty()' 'return false && !services.empty()'
mutant "the wait for the policy of a new TCP port" creation actors/gateway/creation_planner.cpp \
  'has_streams ? traffic_policy' 'has_streams && false ? traffic_policy'
mutant "the look for a second load balancer" creation actors/gateway/provisioner.cpp \
  'if (was_open) {' 'if (false) {'
mutant "the turns of drift checks" costs actors/common/drift_timer.hpp \
  'turns_->take_turn("OCI", now)' 'now'
mutant "the bound on history" registry actors/runtime/history.cpp \
  'while (bytes_ > limit_bytes_)' 'while (false)'
mutant "the fence" simulation messages/base/leadership.hpp \
  'return term_ != 0 && fence_->current_term() == term_;' 'return term_ != 0;'

((survivors == 0))
