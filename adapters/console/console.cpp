#include "adapters/console/console.hpp"

#include "adapters/console/actor_list.hpp"
#include "adapters/console/actor_views.hpp"
#include "adapters/console/assets.hpp"
#include "adapters/console/load_balancer_views.hpp"
#include "adapters/console/responses.hpp"

namespace troupe::console {
namespace {

const string_map security_headers{{"content-security-policy",
                                   "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; "
                                   "form-action 'none'; require-trusted-types-for 'script'"},
                                  {"cross-origin-resource-policy", "same-origin"},
                                  {"x-content-type-options", "nosniff"},
                                  {"referrer-policy", "same-origin"},
                                  {"cache-control", "no-store"}};

/// The rest of `path`, if it starts so.
std::optional<std::string> after(std::string_view start, const std::string& path) {
  return path.starts_with(start) ? std::optional{path.substr(start.size())} : std::nullopt;
}

/// The id of the actor, if `path` ends in an order.
std::optional<std::string> target_of_order(const std::string& path) {
  auto id = after("/api/actors/", path);
  if (!id || (!id->ends_with("/reconcile") && !id->ends_with("/restart")))
    return std::nullopt;
  return id->substr(0, id->rfind('/'));
}

http::response wrong_method(const char* allowed) {
  auto rejected = error_response(405, std::string{"this takes only "} + allowed);
  rejected.headers["allow"] = allowed;
  return rejected;
}

http::response no_such_actor(const std::string& id) {
  return error_response(404, "there is no actor " + id);
}

} // namespace

task<http::response> service::answer(http::incoming_request request) {
  auto given = co_await route(request);
  given.headers.insert(security_headers.begin(), security_headers.end());
  co_return given;
}

task<http::response> service::route(const http::incoming_request& request) {
  // The page itself holds no data, and a browser has to load it before it can ask for the token.
  const bool is_api = request.path.starts_with("/api/");
  if (auto rejected = check_access(options_.access, request, is_api))
    co_return *rejected;
  if (request.method == "GET" || request.method == "HEAD") {
    if (const auto id = after("/api/traffic/", request.path))
      co_return co_await show_traffic(replica_.actors(), options_.ask_proxy, *id,
                                      options_.wall_clock());
    co_return is_api ? read(request.path, request) : serve_asset(request.path);
  }
  if (!target_of_order(request.path))
    co_return wrong_method("GET, HEAD");
  co_return request.method == "POST" ? act(request.path, request) : wrong_method("POST");
}

http::response service::read(const std::string& path, const http::incoming_request& request) {
  const auto& actors = replica_.actors();
  const auto now = options_.wall_clock();
  if (path == "/api/overview")
    return json_response(
        overview(replica_, options_.describe_self(), options_.replica_list(), mailboxes_, now));
  if (path == "/api/actors")
    return list_actors(actors, request, now);
  if (path == "/api/load-balancers")
    return json_response(list_load_balancers(actors));
  if (path == "/api/explain")
    return explain_request(actors, request);
  if (const auto id = after("/api/load-balancers/", path))
    return show_load_balancer(actors, *id, now);

  const auto id = after("/api/actors/", path);
  if (!id)
    return error_response(404, "there is no route " + path);
  // An object may itself be named "restart", so the actor is looked for first.
  if (const auto actor = actors.find(*id))
    return json_response(actor_in_full(actors, *actor, options_.allows_actions, now));
  const auto ordered = target_of_order(path);
  return ordered && actors.find(*ordered) ? wrong_method("POST") : no_such_actor(*id);
}

http::response service::act(const std::string& path, const http::incoming_request& request) const {
  if (!options_.allows_actions)
    return error_response(403, "actions are off; start Troupe with --console-actions true");
  const auto id = target_of_order(path).value();
  const auto actor = replica_.actors().find(id);
  if (!actor)
    return no_such_actor(id);
  if (actor->parent.empty())
    return error_response(400, id + " has no supervisor, so it takes no orders");

  const bool is_restart = path.ends_with("/restart");
  options_.log->write({log_level::warning, actor->id, actor->object,
                       std::string{is_restart ? "restart" : "reconcile"}
                           + " asked for in the console, from " + request.peer});
  if (is_restart)
    replica_.restart(*actor);
  else
    replica_.reconcile_now(*actor);
  return json_response(json::object{}.add("accepted", true), 202);
}

} // namespace troupe::console
