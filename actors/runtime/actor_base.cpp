#include "actors/runtime/actor_base.hpp"

namespace troupe {

void mailbox_executor::post(std::function<void()> work) {
  if (const auto receiver = caf::actor_cast<any_actor>(actor_))
    tell(receiver, continuation{std::move(work)});
}

void mailbox_executor::post_after(duration delay, std::function<void()> work) {
  if (const auto receiver = caf::actor_cast<any_actor>(actor_))
    caf::delayed_anon_send(receiver, delay, continuation{std::move(work)});
}

} // namespace troupe
