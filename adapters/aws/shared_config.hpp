#pragma once

// `~/.aws/config` and `~/.aws/credentials`.

#include "adapters/system/system.hpp"
#include "messages/base/object.hpp"

namespace troupe::aws {

/// A key that is absent reads as empty. One that is indented below `ec2 =` is `ec2.KEY`.
struct section {
  string_map fields;

  std::string operator[](const std::string& key) const { return find_or_empty(fields, key); }
};

struct shared_config {
  std::map<std::string, section> profiles;
  std::map<std::string, section> services;
  /// `AWS_PROFILE`, or `default`. It need not exist.
  std::string chosen_name;

  /// A file that does not exist is empty. Where both set a key, the credentials file wins.
  static result<shared_config> read(const environment& variables);

  section chosen() const { return find_or_empty(profiles, chosen_name); }
};

/// Whether a variable or key is `true`, in any case.
bool is_true(const std::string& setting);

} // namespace troupe::aws
