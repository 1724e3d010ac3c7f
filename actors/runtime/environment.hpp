#pragma once

#include "actors/runtime/options.hpp"
#include "messages/actors.hpp"

namespace troupe {

/// What the actors of one replica share. It is complete before the first supervisor starts, and
/// from then on only the registry and the fence change.
struct runtime_environment {
  runtime_options options;
  std::shared_ptr<registry> actors;
  std::shared_ptr<leadership> fence;

  std::map<const kind*, source_actor> sources;
  std::map<const kind*, board_actor> boards;
  elector_actor elector;
};

/// Who an actor is, and what it shares.
struct actor_identity {
  shared<runtime_environment> environment;
  symbol id;
  symbol object;
  std::shared_ptr<actor_stats> stats;
};

inline actor_identity make_identity(const shared<runtime_environment>& env, const std::string& kind,
                                    const std::string& object, const std::string& parent = {}) {
  return {env, actor_id(kind, object), object, env->actors->add(kind, object, parent)};
}

source_actor spawn_watcher(caf::actor_system& system, const shared<runtime_environment>& env,
                           const kind& type);
board_actor spawn_board(caf::actor_system& system, const shared<runtime_environment>& env,
                        const kind& type);
elector_actor spawn_elector(caf::actor_system& system, const shared<runtime_environment>& env);
supervisor_actor spawn_supervisor(caf::actor_system& system, const shared<runtime_environment>& env,
                                  const controller& family);

/// What a supervisor tells a new child.
struct child_spec {
  const controller* family = nullptr;
  object_key key;
  /// The child's object, or null under a controller whose actors have no object of their own.
  shared<object> subject;
  bool after_crash = false;
};

object_actor spawn_object_actor(caf::actor_system& system, actor_identity identity,
                                child_spec spec);

} // namespace troupe
