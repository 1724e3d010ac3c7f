#include "adapters/haproxy/server_list.hpp"

#include "adapters/haproxy/runtime_api.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

shared<service_report> service_of(const backend& section, const proxy_plan& plan) {
  return find_or_empty(plan.services, section.target->service);
}

} // namespace

server_list::server_list(std::filesystem::path socket_path, const std::vector<backend>& backends,
                         const proxy_plan& plan)
    : socket_path_(std::move(socket_path)) {
  for (const auto& section : backends)
    if (section.target)
      sections_.push_back({section, service_of(section, plan), servers_of(section, plan)});
}

result<int> server_list::follow(const proxy_plan& plan) {
  int changes = 0;
  for (auto& current : sections_) {
    auto service = service_of(current.section, plan);
    if (service == current.service)
      continue;
    const auto made = follow(current, servers_of(current.section, plan));
    if (!made)
      return made.error();
    changes += *made;
    current.service = std::move(service);
  }
  return changes;
}

result<int> server_list::follow(members& current, string_map wanted) {
  int changes = 0;
  // The new come before the old go, so that no request finds the section empty.
  for (const auto& [name, definition] : wanted) {
    if (current.serving.contains(name))
      continue;
    if (const auto admitted = admit(current, name, definition); !admitted)
      return admitted.error();
    ++changes;
  }
  for (const auto& [name, definition] : current.serving) {
    if (wanted.contains(name))
      continue;
    if (const auto disabled =
            command(fmt::format("disable server {}/{}", current.section.name, name));
        !disabled)
      return disabled.error();
    current.retired.insert(name);
    ++changes;
  }
  current.serving = std::move(wanted);
  return changes;
}

result<done> server_list::admit(members& current, const std::string& name,
                                const std::string& definition) {
  const auto server = current.section.name + "/" + name;
  if (current.retired.erase(name) > 0)
    return command("enable server " + server);
  return command(
      fmt::format("add server {0} {1}; enable health {0}; enable server {0}", server, definition),
      "New server registered.");
}

void server_list::sweep() {
  // HAProxy refuses to delete a server that still has a connection.
  for (auto& current : sections_)
    std::erase_if(current.retired, [&](const std::string& name) {
      return static_cast<bool>(
          command(fmt::format("del server {}/{}", current.section.name, name), "Server deleted."));
    });
}

result<done> server_list::command(const std::string& line, std::string_view expected_answer) const {
  const auto answer = ask(socket_path_, line);
  if (!answer)
    return answer.error();
  if (*answer != expected_answer)
    return failure{fault::rejected, fmt::format("HAProxy answered `{}` with: {}", line, *answer)};
  return done{};
}

} // namespace troupe::haproxy
