#pragma once

// The messages that actors exchange, and each actor's interface. This is the one header of
// messages/ that knows CAF.

#include "messages/base/leadership.hpp"
#include "messages/base/object_set.hpp"

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include <functional>

namespace troupe {

/// Continues one of the receiver's own coroutines, whose reply or timer is in.
struct continuation {
  std::function<void()> work;
};

struct change {
  object_key key;
  /// Each version is null if the subscription's term does not select it.
  shared<object> before;
  shared<object> current;
};

/// What a source tells one subscription.
struct changes {
  enum class sort : std::uint8_t {
    /// The first, which is sent only once the kind is wholly listed. It has no `items`.
    snapshot,
    news,
    /// The objects are newer, but alike.
    refresh,
  };

  const kind* type = nullptr;
  symbol lookup;
  likeness are_alike = nullptr;
  sort is = sort::news;
  /// All that the term selects now.
  shared<object_set> objects;
  shared<std::vector<change>> items;
};

struct subject_changed {
  shared<object> current;
};

struct term_changed {};
struct stop {};

/// What an operator asks of a supervised actor.
struct order {
  enum class verb : std::uint8_t { reconcile, restart };

  verb what = verb::reconcile;
  object_key subject;
};

struct subscribe;
struct unsubscribe;
struct wake_after_term;

/// Replaces all that `author` has on the board. It stands until replaced, even if the author dies.
struct post {
  symbol author;
  shared<object_set> reports = object_set::none();
};

} // namespace troupe

// Messages never leave the process, so none needs a serializer; and none can be printed.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::continuation)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::changes)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::subject_changed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::term_changed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::stop)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::subscribe)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::unsubscribe)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::wake_after_term)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::post)

namespace troupe {

template <class... Messages>
using actor_accepting = caf::typed_actor<caf::reacts_to<Messages>...>;

/// Every actor.
using any_actor = actor_accepting<continuation>;

/// A supervisor, or an object actor, as the sources of its subscriptions see it.
using subscriber_actor = actor_accepting<continuation, changes>;

using supervisor_actor = actor_accepting<continuation, changes, order>;

using object_actor = actor_accepting<continuation, changes,
                                     // From its supervisor.
                                     subject_changed, stop, order,
                                     // From the leader elector, if it asked.
                                     term_changed>;

/// A watcher, or a board, as subscribers see it.
using source_actor = actor_accepting<continuation, subscribe, unsubscribe>;

/// Holds the reports of one kind, as a watcher holds the cluster's objects of one kind.
using board_actor = actor_accepting<continuation, subscribe, unsubscribe, post>;

using elector_actor = actor_accepting<continuation, wake_after_term,
                                      // Gives up the lease, then ends.
                                      stop>;

struct subscribe {
  subscriber_actor subscriber;
  /// An object's key, an index key, or `every_object`.
  symbol lookup;
  /// Null for a supervisor, which is told of every change, and needs no `objects` but the first.
  likeness are_alike = nullptr;
};

struct unsubscribe {
  caf::actor_id subscriber = 0;
  symbol lookup;
  likeness are_alike = nullptr;
};

/// Asks for one `term_changed`, as soon as the term is not this one.
struct wake_after_term {
  object_actor sleeper;
  leadership::term term = 0;
};

} // namespace troupe
