#include "actors/gateway/keyring_writer.hpp"

#include "messages/kinds/secret.hpp"

#include <algorithm>
#include <ranges>

namespace troupe {
namespace {

keyring named_in(const std::vector<const proxy_grants*>& all_grants, keyring known) {
  keyring named;
  for (const auto* grants : all_grants)
    for (const auto& [id, grant] : *grants)
      for (const auto& [port, passed] : grant.passed)
        for (const auto& [hostname, name] : passed.certificates)
          named.insert(known.extract(name));
  return named;
}

} // namespace

task<result<done>> keyring_writer::follow(std::vector<const proxy_grants*> all_grants,
                                          keyring offered) {
  const auto key = keyring_key(self_.subject_key());
  const auto loaded = co_await self_.load<secret>(key);
  if (!loaded)
    co_return loaded.error();
  const auto& present = *loaded;
  const auto version = present ? present->meta.resource_version : "";
  // The watch has yet to bring the last write, and will wake this actor when it does.
  if (version == replaced_version_)
    co_return done{};
  replaced_version_.reset();
  const auto held = present ? present->passed_keys.value_or(keyring{}) : keyring{};
  stored_.insert(held.begin(), held.end());
  auto known = stored_;
  known.merge(offered);
  auto wanted = named_in(all_grants, std::move(known));
  if (!std::ranges::equal(wanted | std::views::keys, held | std::views::keys)) {
    secret whole;
    whole.meta = present ? present->meta : metadata{key};
    whole.passed_keys = wanted;
    self_.step(step_kind::kubernetes, "write the keys");
    if (const auto saved =
            co_await options_->proxy->store(secret::type, share(std::move(whole)), self_.permit());
        !saved)
      co_return saved.error();
    replaced_version_ = version;
  }
  stored_ = std::move(wanted);
  co_return done{};
}

} // namespace troupe
