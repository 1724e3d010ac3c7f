#pragma once

#include "actors/common/gateway_options.hpp"
#include "messages/kinds/secret.hpp"
#include "messages/proxy/grant.hpp"

namespace troupe {

/// Keeps the Secret from which the fallback proxy gets the keys of the ports that it ends. The
/// Secret is not made until there is one.
class keyring_writer {
public:
  keyring_writer(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  /// Stores the keys that these grants name, and no others. A key that is not `offered` stays as it
  /// is, so a certificate outlasts the user's Secret.
  task<result<done>> follow(std::vector<const proxy_grants*> all_grants, keyring offered);

  /// What the Secret is known to hold.
  const keyring& stored() const { return stored_; }

private:
  task<result<done>> spread(keyring wanted, std::vector<shared<secret>> present);
  task<result<done>> store(int index, shared<secret> present, keyring keys);

  context& self_;
  shared<gateway_options> options_;
  /// This copy outlasts the Secret, so that one that is deleted is put back.
  keyring stored_;
  std::map<int, std::string> replaced_versions_;
};

} // namespace troupe
