#pragma once

#include "actors/runtime/environment.hpp"

#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <list>

namespace troupe {

/// Sends without a sender, so that a dead receiver cannot bounce an error back.
template <class Handle, class Message>
void tell(const Handle& receiver, Message message) {
  caf::anon_send(receiver, std::move(message));
}

/// Runs work in an actor by mailing it there. It does not keep the actor alive.
class mailbox_executor final : public executor {
public:
  explicit mailbox_executor(caf::actor_addr actor) : actor_(std::move(actor)) {}

  void post(std::function<void()> work) override;
  void post_after(duration delay, std::function<void()> work) override;

private:
  caf::actor_addr actor_;
};

/// What every actor here has: stats in the registry, a counted mailbox, a log, and coroutines.
template <class Interface>
class actor_base : public Interface::base {
public:
  actor_base(caf::actor_config& config, actor_identity identity)
      : Interface::base(config),
        identity_(std::move(identity)),
        home_(std::make_shared<mailbox_executor>(this->address())),
        random_(options().seed ^ (this->id() * 0x9e3779b97f4a7c15U)) {
    identity_.stats->mailbox = 0;
    // CAF's default is to end the actor.
    this->set_error_handler([this](caf::error& unexpected) {
      write_log(log_level::error, "unexpected error: " + this->system().render(unexpected));
    });
    this->set_exception_handler([this](std::exception_ptr& thrown) { return crashed(thrown); });
  }

  using Interface::base::enqueue;

  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* unit) override {
    const auto& content = message->content();
    if (!content.template match_elements<caf::down_msg>()
        && !content.template match_elements<caf::exit_msg>())
      ++identity_.stats->mailbox;
    Interface::base::enqueue(std::move(message), unit);
  }

  void on_exit() override {
    background_.clear();
    // The environment holds handles to actors, so holding on to it would make a cycle.
    identity_.environment.reset();
  }

protected:
  /// CAF's base classes have an enumerator of this name.
  using done = troupe::done;

  /// A message handler that calls `member`. It holds nothing but the actor, since each has its own.
  template <auto member>
  auto handler() {
    return handler_for<member>(member);
  }

  void on_continuation(continuation& next) { next.work(); }

  /// Runs `work` beside the message handlers. If it throws, the actor crashes.
  void run_in_background(task<done> work) {
    auto running = background_.insert(background_.end(), std::move(work));
    running->start(home_, [this, running] {
      running->take();
      background_.erase(running);
    });
  }

  void write_log(log_level level, std::string message, std::string request_id = {}) const {
    options().log->write(
        {level, identity_.id, identity_.object, std::move(message), std::move(request_id)});
  }

  /// Nothing waits for an Event, and one that cannot be written is only logged.
  void raise_event(const kind& type, const metadata& about, notice what, write_permit permit) {
    run_in_background(
        log_if_failed(options().api->announce(type, about, std::move(what), std::move(permit))));
  }

  const shared<runtime_environment>& environment() const { return identity_.environment; }
  const runtime_options& options() const { return identity_.environment->options; }
  const symbol& own_id() const { return identity_.id; }
  actor_stats& stats() const { return *identity_.stats; }
  executor& home() const { return *home_; }
  random_engine& rng() { return random_; }
  instant monotonic_now() const { return this->home_system().clock().now(); }

private:
  template <auto member, class Actor, class Message>
  auto handler_for(void (Actor::* /*signature*/)(Message&)) {
    return [this](Message& message) {
      --identity_.stats->mailbox;
      (static_cast<Actor*>(this)->*member)(message);
    };
  }

  task<done> log_if_failed(reply<done> announcing) {
    const auto announced = co_await announcing;
    if (!announced && !announced.failed_with(fault::not_leader))
      write_log(log_level::warning, "cannot record an Event: " + to_string(announced.error()));
    co_return done{};
  }

  /// CAF drops an exception's text, so it is recorded here.
  caf::error crashed(const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& cause) {
      write_log(log_level::error, std::string{"crashed: "} + cause.what());
      stats().note_error(cause.what());
    } catch (...) {
      stats().note_error("an exception of unknown type");
    }
    stats().end_reconcile(options().wall_clock(), "crashed", true);
    return caf::make_error(caf::sec::runtime_error);
  }

  actor_identity identity_;
  std::shared_ptr<executor> home_;
  random_engine random_;
  std::list<task<done>> background_;
};

} // namespace troupe
