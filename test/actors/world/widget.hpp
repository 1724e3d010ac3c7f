#pragma once

#include "test/actors/world/world.hpp"

namespace troupe::test {

/// A kind that the runtime has never heard of.
struct widget : object {
  static constexpr kind type{"Widget", "example.com/v1", "widgets"};

  std::vector<std::string> index_keys() const override { return {index_key("colour", colour)}; }

  std::string colour;
  std::string status;
};

/// A world with an actor for each widget, which runs `behaviour`.
struct workshop : world {
  workshop() {
    equip = [this](runtime_options& options, const std::string&) {
      options.watched = {&widget::type};
      options.namespaces = namespaces;
      options.controllers = {controller_for<widget>([this](context& self) {
        starts[self.subject_key().name].push_back(time.now());
        return behaviour(self);
      })};
    };
  }

  workshop(const workshop&) = delete;

  /// Dying actors still run, and `behaviour` may refer to what the test no longer has.
  ~workshop() {
    behaviour = do_nothing;
    shut_down();
  }

  static object_key key(const std::string& name) { return {"shop", name}; }
  static std::string id(const std::string& name) { return "Widget/shop/" + name; }

  void add(const std::string& name, const std::string& colour = "red",
           const std::string& ns = "shop") {
    widget fresh;
    fresh.meta.key = {ns, name};
    fresh.colour = colour;
    kubernetes.create(fresh);
  }

  void paint(const std::string& name, const std::string& colour) {
    kubernetes.edit<widget>(key(name), [&](widget& changed) { changed.colour = colour; });
  }

  /// Starts a replica, and lets it become the leader.
  replica& open() {
    auto& started = start();
    run_for(100ms);
    return started;
  }

  int reconciles(const std::string& name) { return static_cast<int>(starts[name].size()); }

  static task<outcome> do_nothing(context& /*self*/) { co_return done{}; }

  /// Sets the status to the colour.
  static task<outcome> report_colour(context& self) {
    auto changed = *self.subject<widget>();
    if (std::exchange(changed.status, changed.colour) == changed.colour)
      co_return done{};
    co_return co_await self.save(object_part::status, changed);
  }

  reconcile_function behaviour = do_nothing;
  std::vector<std::string> namespaces;
  /// When each widget's reconciles began.
  std::map<std::string, std::vector<instant>> starts;
};

} // namespace troupe::test
