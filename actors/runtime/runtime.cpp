#include "actors/runtime/runtime.hpp"

#include "actors/runtime/actor_base.hpp"

#include <caf/actor_system_config.hpp>

namespace troupe {

std::shared_ptr<caf::actor_system> make_actor_system(std::size_t workers) {
  auto config = std::make_shared<caf::actor_system_config>();
  // Work stealing polls while idle, and is ten times slower at fanning out.
  config->set("scheduler.policy", caf::atom("sharing"));
  config->set("scheduler.max-threads", workers);
  // Without a bound, one actor's backlog stalls every other on its worker.
  config->set("scheduler.max-throughput", 10);
  return {new caf::actor_system{*config}, [config](caf::actor_system* system) { delete system; }};
}

struct runtime::tree {
  std::shared_ptr<runtime_environment> environment = std::make_shared<runtime_environment>();
  std::vector<any_actor> roots;
  /// The supervisors, by id.
  std::map<std::string, supervisor_actor> supervisors;
  std::shared_ptr<std::atomic<bool>> is_ending = std::make_shared<std::atomic<bool>>(false);

  /// Nothing restarts a root: it holds state that only a new process can rebuild.
  template <class Handle>
  Handle add_root(Handle actor, std::string name) {
    actor->attach_functor(
        [is_ending = is_ending, on_fatal = environment->options.on_fatal, name = std::move(name)] {
          if (!*is_ending)
            on_fatal(name);
        });
    roots.emplace_back(actor);
    return actor;
  }

  void give(order::verb what, const actor_facts& actor) const {
    if (const auto parent = supervisors.find(actor.parent); parent != supervisors.end())
      tell(parent->second, order{what, parse_key(actor.object)});
  }
};

runtime::runtime(caf::actor_system& system, runtime_options options)
    : tree_(std::make_unique<tree>()) {
  const auto& env = tree_->environment;
  env->options = std::move(options);
  env->options.reported.push_back(&quarantine_report::type);
  env->actors = std::make_shared<registry>();
  env->fence = std::make_shared<leadership>([&clock = system.clock()] { return clock.now(); });

  if (env->options.election_api)
    env->elector = tree_->add_root(spawn_elector(system, env), "the leader elector");
  for (const auto* type : env->options.watched)
    env->sources[type] = tree_->add_root(spawn_watcher(system, env, *type),
                                         "the watcher of " + std::string{type->name});
  for (const auto* type : env->options.reported)
    env->sources[type] = env->boards[type] =
        tree_->add_root(spawn_board(system, env, *type), "the board of " + std::string{type->name});
  for (const auto& family : env->options.controllers)
    tree_->supervisors[actor_id("Supervisor", family.name)] =
        tree_->add_root(spawn_supervisor(system, env, family), "the supervisor of " + family.name);
}

runtime::~runtime() {
  *tree_->is_ending = true;
  tree_->environment->fence->resign();
  for (const auto& root : tree_->roots)
    caf::anon_send_exit(root, caf::exit_reason::user_shutdown);
}

void runtime::step_down(std::function<void()> on_done) {
  *tree_->is_ending = true;
  tree_->environment->elector->attach_functor(std::move(on_done));
  tell(tree_->environment->elector, stop{});
}

void runtime::reconcile_now(const actor_facts& actor) const {
  tree_->give(order::verb::reconcile, actor);
}

void runtime::restart(const actor_facts& actor) const {
  tree_->give(order::verb::restart, actor);
}

const registry& runtime::actors() const {
  return *tree_->environment->actors;
}

bool runtime::is_leader() const {
  return tree_->environment->fence->current_term() != 0;
}

std::vector<std::string> runtime::problems() const {
  std::vector<std::string> found;
  for (const auto* kind : {"Watcher", "LeaderElector"})
    for (const auto& actor : actors().of_kind(kind))
      if (actor.state != actor_state::idle)
        found.push_back(actor.id + ": "
                        + (actor.state == actor_state::starting ? "starting" : actor.last_error));
  return found;
}

} // namespace troupe
