#include "adapters/kubernetes/versions.hpp"

#include "adapters/system/system.hpp"

namespace troupe::kubernetes {

std::vector<std::string> served_versions::path_of(const kind& type, const std::string& ns) const {
  const std::scoped_lock lock{mutex_};
  return path_at(type, ns, find_or_empty(versions_, &type));
}

std::vector<std::string> served_versions::path_at(const kind& type, const std::string& ns,
                                                  std::string_view version) {
  auto segments = split(std::string{type.api_version}, "/");
  if (!version.empty())
    segments.back() = version;
  segments.insert(segments.begin(), segments.size() == 1 ? "api" : "apis");
  if (type.namespaced && !ns.empty())
    append(segments, {"namespaces", ns});
  segments.emplace_back(type.plural);
  return segments;
}

void served_versions::note_served(const kind& type, std::string_view version) {
  const std::scoped_lock lock{mutex_};
  versions_[&type] = version;
  missing_.erase(&type);
}

void served_versions::note_missing(const kind& type) {
  const std::scoped_lock lock{mutex_};
  missing_.insert(&type);
}

bool served_versions::was_missing(const kind& type) const {
  const std::scoped_lock lock{mutex_};
  return missing_.contains(&type);
}

std::string definition_name(const kind& type) {
  return std::string{type.plural}.append(".").append(
      type.api_version.substr(0, type.api_version.find('/')));
}

} // namespace troupe::kubernetes
