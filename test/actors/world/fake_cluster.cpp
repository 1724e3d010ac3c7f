#include "test/actors/world/fake_cluster.hpp"

#include "messages/kinds/config_map.hpp"
#include "messages/kinds/secret.hpp"

namespace troupe::test {
namespace {

const failure gone{fault::not_found, "not found"};
const failure too_old{fault::expired, "too old resource version"};

bool is_in(const scope& where, const object_key& key) {
  return (where.ns.empty() || where.ns == key.ns) && (where.name.empty() || where.name == key.name);
}

} // namespace

class fake_cluster::stream final : public watch_stream,
                                   public std::enable_shared_from_this<stream> {
public:
  stream(fake_cluster& server, scope where, std::size_t cursor, duration patience)
      : server_(server), where_(std::move(where)), cursor_(cursor), patience_(patience) {}

  reply<std::vector<watch_event>> next() override {
    auto events = reader_.emplace().get_reply();
    server_.wire_.time.after(
        patience_, [reader = *reader_] { reader.answer(failure{fault::timed_out, "silence"}); });
    wake();
    return events;
  }

  /// The server's timeout does not end a watch that has gone silent.
  void time_out() {
    if (!server_.held_.contains(where_.type))
      end(std::nullopt);
  }

  void end(const std::optional<failure>& why) {
    ending_ = why ? result<std::vector<watch_event>>{*why} : std::vector<watch_event>{};
    wake();
  }

  void wake() {
    if (!reader_)
      return;
    std::vector<watch_event> events;
    for (; !ending_ && !server_.held_.contains(where_.type) && cursor_ < server_.history_.size();
         ++cursor_)
      if (const auto& [type, event] = server_.history_[cursor_];
          type == where_.type && is_in(where_, event.subject->meta.key))
        events.push_back(event);
    if (events.empty() && !ending_)
      return;
    server_.wire_.time.after(
        server_.event_lag(),
        [reader = *reader_, news = ending_.value_or(events)] { reader.answer(news); });
    reader_.reset();
  }

private:
  fake_cluster& server_;
  scope where_;
  std::size_t cursor_;
  duration patience_;
  std::optional<promise<std::vector<watch_event>>> reader_;
  std::optional<result<std::vector<watch_event>>> ending_;
};

class fake_cluster::link final : public cluster {
public:
  link(fake_cluster& server, std::string replica) : server_(server), replica_(std::move(replica)) {}

  reply<object_page> list(scope where, page_request page) override {
    if (where.type != &lease::type)
      server_.list_requests.push_back(page);
    return send<object_page>("list", *where.type, {where.ns, ""}, {},
                             [&server = server_, where, page] { return server.list(where, page); });
  }

  reply<std::shared_ptr<watch_stream>> watch(scope where, watch_request request) override {
    if (where.type != &lease::type)
      server_.watch_requests.push_back(request);
    return send<std::shared_ptr<watch_stream>>(
        "watch", *where.type, {}, {},
        [&server = server_, where, request] { return open(server, where, request); });
  }

  reply<shared<object>> get(const kind& type, object_key key) override {
    return send<shared<object>>("get", type, key, {}, [&server = server_, &type, key] {
      const auto found = server.find(type, key);
      return found ? result<shared<object>>{found} : gone;
    });
  }

  reply<shared<object>> save(const kind& type, shared<object> changed, object_part part,
                             write_permit permit) override {
    return send<shared<object>>(
        part == object_part::status ? "save status" : "save metadata", type, changed->meta.key,
        permit, [&server = server_, &type, changed] { return server.save(type, *changed); });
  }

  reply<shared<object>> save_lease(lease changed) override {
    return send<shared<object>>(
        "save", lease::type, changed.meta.key, {},
        [&server = server_, changed] { return put(server, lease::type, changed); });
  }

  reply<shared<object>> store(const kind& type, shared<object> whole,
                              write_permit permit) override {
    return send<shared<object>>(
        "store", type, whole->meta.key, permit,
        [&server = server_, &type, whole] { return put(server, type, *whole); });
  }

  reply<done> announce(const kind& type, metadata about, notice what,
                       write_permit permit) override {
    return send<done>("announce", type, about.key, permit, [&server = server_, what] {
      server.events.push_back(what.reason + ": " + what.message);
      return done{};
    });
  }

private:
  template <class T>
  reply<T> send(const std::string& verb, const kind& type, const object_key& key,
                std::optional<write_permit> permit, std::function<result<T>()> serve) {
    const call sent{replica_, "kubernetes",
                    verb + " " + std::string{type.name} + " " + to_string(key), permit.has_value()};
    return server_.wire_.send<T>(sent, std::move(permit), std::move(serve));
  }

  static result<shared<object>> put(fake_cluster& server, const kind& type, const object& whole) {
    if (!whole.meta.resource_version.empty())
      return server.save(type, whole);
    if (server.find(type, whole.meta.key))
      return failure{fault::conflict, "already exists"};
    return server.insert(type, server.copiers_.at(&type)(whole));
  }

  static result<std::shared_ptr<watch_stream>> open(fake_cluster& server, const scope& where,
                                                    const watch_request& request) {
    if (server.unserved.contains(where.type))
      return gone;
    const auto cursor = std::stoul(request.resource_version);
    if (cursor < server.oldest_version_)
      return too_old;
    const auto opened = std::make_shared<stream>(server, where, cursor, request.patience);
    server.streams_.push_back(opened);
    server.wire_.time.after(request.timeout, [watch = std::weak_ptr{opened}] {
      if (const auto still_open = watch.lock())
        still_open->time_out();
    });
    return {opened};
  }

  fake_cluster& server_;
  std::string replica_;
};

fake_cluster::fake_cluster(network& wire) : wire_(wire) {
  know<lease>();
  know<secret>();
  know<config_map>();
}

std::shared_ptr<cluster> fake_cluster::link_for(const std::string& replica) {
  return std::make_shared<link>(*this, replica);
}

void fake_cluster::remove(const kind& type, const object_key& key) {
  const auto doomed = copiers_.at(&type)(*find(type, key));
  if (!std::exchange(doomed->meta.deleting, true))
    ++doomed->meta.generation;
  store(type, doomed);
}

void fake_cluster::release_events(const kind& type) {
  held_.erase(&type);
  wake_streams();
}

void fake_cluster::end_watches(std::optional<failure> why) {
  for (const auto& each : std::exchange(streams_, {}))
    if (const auto open = each.lock())
      open->end(why);
}

shared<object> fake_cluster::find(const kind& type, const object_key& key) const {
  const auto of_kind = objects_.find(&type);
  return of_kind == objects_.end() || !of_kind->second.contains(key) ? nullptr
                                                                     : of_kind->second.at(key);
}

shared<object> fake_cluster::insert(const kind& type, const std::shared_ptr<object>& fresh) {
  fresh->meta.uid = "uid-" + std::to_string(history_.size());
  fresh->meta.generation = 1;
  fresh->meta.created_at = to_timestamp(wire_.time.wall_clock());
  return store(type, fresh);
}

shared<object> fake_cluster::store(const kind& type, const std::shared_ptr<object>& changed) {
  const bool is_gone = changed->meta.deleting && changed->meta.finalizers.empty();
  changed->meta.resource_version = std::to_string(history_.size() + 1);
  history_.push_back(
      {&type, {is_gone ? watch_event::type::deleted : watch_event::type::changed, changed}});
  if (is_gone)
    objects_[&type].erase(changed->meta.key);
  else
    objects_[&type][changed->meta.key] = changed;
  wake_streams();
  return changed;
}

result<shared<object>> fake_cluster::save(const kind& type, const object& changed) {
  const auto stored = find(type, changed.meta.key);
  if (!stored)
    return gone;
  if (stored->meta.resource_version != changed.meta.resource_version)
    return failure{fault::conflict, "the object has been modified"};
  return store(type, copiers_.at(&type)(changed));
}

result<object_page> fake_cluster::list(const scope& where, const page_request& page) {
  if (unserved.contains(where.type))
    return failure{fault::not_found, "there is no CRD", missing_crd};
  object_page rest{.resource_version = std::to_string(history_.size())};
  if (!page.continue_token.empty()) {
    rest = unfinished_lists_.at(page.continue_token);
    if (std::stoul(rest.resource_version) < oldest_version_)
      return too_old;
  } else {
    for (const auto& [key, each] : objects_[where.type])
      if (is_in(where, key))
        rest.objects.push_back(each);
  }
  if (page.limit == 0 || std::ssize(rest.objects) <= page.limit)
    return rest;
  const auto cut = rest.objects.begin() + page.limit;
  object_page first{
      {rest.objects.begin(), cut}, rest.resource_version, std::to_string(unfinished_lists_.size())};
  rest.objects.erase(rest.objects.begin(), cut);
  unfinished_lists_[first.continue_token] = rest;
  return first;
}

void fake_cluster::wake_streams() {
  std::erase_if(streams_, [](const auto& each) { return each.expired(); });
  for (const auto& each : streams_)
    each.lock()->wake();
}

} // namespace troupe::test
