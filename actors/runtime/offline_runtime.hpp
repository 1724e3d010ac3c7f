#pragma once

// The offline runtime runs the real reconcilers on objects in memory, on the calling thread, until
// none has more to do. It is how `troupe plan` knows what the controller would do: it does the
// same.

#include "actors/runtime/controller.hpp"

namespace troupe {

struct offline_options {
  /// An earlier family comes to rest before a later one runs. Their ports must answer at once.
  std::vector<controller> controllers;
  std::map<const kind*, object_map> objects;
  /// Asked for what is loaded on demand and is not among `objects`. Null means that there is none.
  std::function<result<shared<object>>(const kind&, const object_key&)> fetch;
};

/// How one actor ended.
struct offline_result {
  std::string kind;
  object_key key;
  const troupe::kind* subject_type = nullptr;
  /// The actor's object, or null if it has none of its own.
  shared<object> subject;
  outcome last;
  std::vector<shown_condition> conditions;
  shared<debug_state> shown;
};

/// Time stands still, so no retry or later check ever comes due.
std::vector<offline_result> run_offline(offline_options options);

} // namespace troupe
