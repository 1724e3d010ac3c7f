#pragma once

#include "messages/base/leadership.hpp"
#include "messages/coroutines/reply.hpp"
#include "messages/kinds/lease.hpp"

#include <optional>

namespace troupe {

/// The objects of one kind, in one namespace or in all, perhaps of one name.
struct scope {
  const kind* type = nullptr;
  std::string ns;
  std::string name;
};

struct page_request {
  /// The most objects on a page, or 0 for everything at once.
  int limit = 0;
  std::string continue_token;
};

struct object_page {
  std::vector<shared<object>> objects;
  std::string resource_version;
  /// The token for the next page, which is empty on the last.
  std::string continue_token;
};

struct watch_request {
  /// From a list or an event. A server with an old etcd refuses to start from none, or from 0.
  std::string resource_version;
  /// When the server is to close the watch.
  std::chrono::seconds timeout{};
  /// How long to hear nothing before failing with `timed_out`.
  duration patience{};
};

struct watch_event {
  enum class type : std::uint8_t { changed, deleted, bookmark };

  type what = type::changed;
  /// For a bookmark, only its resource version is set.
  shared<object> subject;
};

/// An open watch. Dropping it closes it.
class watch_stream {
public:
  virtual ~watch_stream() = default;
  /// One or more events, or none if the server has closed the watch cleanly.
  virtual reply<std::vector<watch_event>> next() = 0;
};

enum class object_part : std::uint8_t {
  /// The finalizers and our own annotations.
  metadata,
  status,
};

/// A Kubernetes Event: something that the owner of an object should know.
struct notice {
  bool is_warning = false;
  std::string reason;
  std::string message;
};

/// The code of a list's `not_found` once the kind's CRD is proven absent. Any other 404 may come
/// from an API server that is starting, or from something in front of it.
inline const std::string missing_crd = "NoCustomResourceDefinition";

/// The Kubernetes API, as actors see it. Any thread may call it, and every call has a deadline.
class cluster {
public:
  virtual ~cluster() = default;

  /// Always a consistent read, never one from a stale cache.
  virtual reply<object_page> list(scope where, page_request page) = 0;
  virtual reply<std::shared_ptr<watch_stream>> watch(scope where, watch_request request) = 0;
  virtual reply<shared<object>> get(const kind& type, object_key key) = 0;

  /// Stores one part of `changed`, or fails with `conflict` if its resource version is not the
  /// latest. Returns the object as stored.
  virtual reply<shared<object>> save(const kind& type, shared<object> changed, object_part part,
                                     write_permit permit) = 0;

  /// Creates the lease if it has no resource version, and otherwise stores it as `save` would.
  virtual reply<shared<object>> save_lease(lease changed) = 0;

  /// Writes the whole of an object that is all ours.
  virtual reply<shared<object>> store(const kind& type, shared<object> whole,
                                      write_permit permit) = 0;

  virtual reply<done> announce(const kind& type, metadata about, notice what,
                               write_permit permit) = 0;
};

} // namespace troupe
