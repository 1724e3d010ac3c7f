#pragma once

// EC2, as actors see it.

#include "messages/base/leadership.hpp"
#include "messages/base/object.hpp"
#include "messages/coroutines/reply.hpp"

#include <optional>
#include <set>

namespace troupe::ec2 {

/// What is 0, empty or false is left to the image and the account.
struct volume {
  int size_gib = 0;
  std::string type;
  std::string device_name;
  bool is_encrypted = false;

  bool operator==(const volume&) const = default;
};

/// All that goes into a launch. What is empty is not sent.
struct launch_spec {
  std::string region;
  std::string instance_type;
  std::string ami_id;
  std::string key_pair;
  std::string subnet;
  std::string zone;
  std::set<std::string> security_groups;
  /// As written, so not in Base64.
  std::string user_data;
  string_map tags;
  /// If unset, the subnet decides.
  std::optional<bool> has_public_ip;
  volume root_volume;
  std::vector<volume> extra_volumes;
  bool requires_imdsv2 = true;

  bool operator==(const launch_spec&) const = default;
};

struct instance {
  std::string id;
  /// `pending`, `running`, `stopping`, `stopped`, `shutting-down` or `terminated`.
  std::string state;
  /// EC2's words on why it stopped or was terminated.
  std::string state_reason;
  std::string public_ip;
  std::string private_ip;
  std::string public_dns;
  std::string private_dns;
  /// RFC 3339 with whole seconds.
  std::string launched_at;
  string_map tags;
  /// The groups of the instance's primary network interface.
  std::set<std::string> security_groups;
  /// That interface's id, if the instance has others too, since EC2 then changes groups by
  /// interface.
  std::string primary_interface;
  std::string account;

  bool operator==(const instance&) const = default;
};

/// AWS's own bound on how far reads lag behind writes.
inline constexpr duration longest_lag = 5min;

/// How many values EC2 takes in one filter.
inline constexpr std::size_t most_ids_per_call = 200;

/// Any thread may call it, and every call has a deadline. It does not retry. A failure's `code` is
/// AWS's, and one that is `unreachable` was never sent. Reads may lag behind writes by minutes.
class compute {
public:
  virtual ~compute() = default;

  /// Calls with the same token and spec launch one instance between them.
  virtual reply<instance> run(launch_spec spec, std::string client_token, write_permit permit) = 0;

  /// Up to `most_ids_per_call`. Those that EC2 does not know are left out.
  virtual reply<std::vector<instance>> describe(std::string region,
                                                std::vector<std::string> ids) = 0;
  virtual reply<std::vector<instance>> find_by_tag(std::string region, std::string key,
                                                   std::string value) = 0;

  /// The ID of the account whose keys the calls carry now.
  virtual reply<std::string> account(std::string region) = 0;

  /// These four fail with `not_found` if, and only if, EC2 says that it knows no such instance.
  virtual reply<done> terminate(std::string region, std::string id, write_permit permit) = 0;
  virtual reply<done> add_tags(std::string region, std::string id, string_map tags,
                               write_permit permit) = 0;
  virtual reply<done> remove_tags(std::string region, std::string id, std::set<std::string> keys,
                                  write_permit permit) = 0;
  virtual reply<done> set_security_groups(std::string region, instance target,
                                          std::set<std::string> group_ids, write_permit permit) = 0;
};

} // namespace troupe::ec2
