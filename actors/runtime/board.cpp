// A board holds what actors report to one another. Because it outlives both sides, a crashed
// author's last report stands and a restarted reader finds everything, with no protocol to resend.

#include "actors/runtime/actor_base.hpp"
#include "actors/runtime/cache.hpp"

namespace troupe {
namespace {

class board final : public actor_base<board_actor> {
public:
  board(caf::actor_config& config, actor_identity identity, const kind* type)
      : actor_base(config, std::move(identity)), cache_(*type) {}

  behavior_type make_behavior() override {
    cache_.mark_complete();
    stats().set_state(actor_state::idle);
    return {handler<&board::on_continuation>(), handler<&board::on_subscribe>(),
            handler<&board::on_unsubscribe>(), handler<&board::on_post>()};
  }

  void on_exit() override {
    cache_.drop_subscribers();
    actor_base::on_exit();
  }

private:
  void on_subscribe(subscribe& request) { cache_.add_subscriber(request); }
  void on_unsubscribe(unsubscribe& request) { cache_.remove_subscriber(request); }

  void on_post(post& update) {
    const auto before = find_or(by_author_, update.author, object_set::none());
    update.reports->for_each_change_since(
        *before, [&](const shared<object>& old, const shared<object>& current) {
          if (current)
            cache_.put(current);
          else
            cache_.erase(old->meta.key);
        });
    flush_soon();

    if (update.reports->empty())
      by_author_.erase(update.author);
    else
      by_author_[update.author] = update.reports;
    stats().edit([&](actor_facts& facts) { facts.objects = cache_.objects().size(); });
  }

  /// From the back of the mailbox, so that a burst of posts shares one snapshot of each term.
  void flush_soon() {
    if (std::exchange(is_flush_due_, true))
      return;
    home().post([this] {
      is_flush_due_ = false;
      cache_.flush();
    });
  }

  cache cache_;
  bool is_flush_due_ = false;
  std::map<symbol, shared<object_set>> by_author_;
};

} // namespace

board_actor spawn_board(caf::actor_system& system, const shared<runtime_environment>& env,
                        const kind& type) {
  return system.spawn<board>(make_identity(env, "Board", std::string{type.name}), &type);
}

} // namespace troupe
