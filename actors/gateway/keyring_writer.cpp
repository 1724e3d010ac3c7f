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
      for (const auto& name : grant.key_names())
        named.insert(known.extract(name));
  return named;
}

/// Kubernetes' limit on a Secret's data.
constexpr std::size_t secret_capacity = std::size_t{1024} * 1024;

std::size_t size_of(const keyring::value_type& entry) {
  return entry.second.chain.size() + entry.second.private_key.reveal().size();
}

/// Moves as many of `keys` as there is room for.
void fill(keyring& part, keyring& keys) {
  for (auto used = sum_of(part, size_of); !keys.empty();) {
    used += size_of(*keys.begin());
    if (used > secret_capacity)
      return;
    part.insert(keys.extract(keys.begin()));
  }
}

keyring keys_in(const shared<secret>& stored) {
  return stored ? stored->passed_keys.value_or(keyring{}) : keyring{};
}

std::string version_of(const shared<secret>& stored) {
  return stored ? stored->meta.resource_version : "";
}

} // namespace

task<result<done>> keyring_writer::follow(std::vector<const proxy_grants*> all_grants,
                                          keyring offered) {
  std::vector<shared<secret>> present;
  for (int index = 0; index < keyring_secret_count; ++index) {
    const auto loaded = co_await self_.load<secret>(keyring_key(self_.subject_key(), index));
    if (!loaded)
      co_return loaded.error();
    // The watch has yet to bring the last write, and will wake this actor when it does.
    if (replaced_versions_.contains(index) && replaced_versions_.at(index) == version_of(*loaded))
      co_return done{};
    replaced_versions_.erase(index);
    present.push_back(*loaded);
    stored_.merge(keys_in(*loaded));
  }

  auto known = stored_;
  known.merge(offered);
  const auto wanted = named_in(all_grants, std::move(known));
  std::erase_if(stored_, [&](const auto& each) { return !wanted.contains(each.first); });
  co_return co_await spread(wanted, present);
}

/// A key stays in the Secret that has it, so that a pod that is reading them cannot miss it.
task<result<done>> keyring_writer::spread(keyring wanted, std::vector<shared<secret>> present) {
  std::vector<keyring> parts(present.size());
  for (std::size_t index = 0; index < parts.size(); ++index)
    for (const auto& [name, pair] : keys_in(present[index]))
      parts[index].insert(wanted.extract(name));
  for (std::size_t index = 0; index < parts.size(); ++index) {
    fill(parts[index], wanted);
    if (const auto saved = co_await store(static_cast<int>(index), present[index], parts[index]);
        !saved)
      co_return saved;
  }
  if (!wanted.empty())
    co_return failure{fault::rejected,
                      fmt::format("the proxy's {} Secrets have no room for {} more keys",
                                  parts.size(), wanted.size())};
  co_return done{};
}

task<result<done>> keyring_writer::store(int index, shared<secret> present, keyring keys) {
  if (const auto held = keys_in(present);
      std::ranges::equal(keys | std::views::keys, held | std::views::keys))
    co_return done{};
  secret whole;
  whole.meta = present ? present->meta : metadata{keyring_key(self_.subject_key(), index)};
  whole.passed_keys = keys;
  self_.step(step_kind::kubernetes, "write the keys");
  if (const auto saved =
          co_await options_->proxy->store(secret::type, share(std::move(whole)), self_.permit());
      !saved)
    co_return saved.error();
  replaced_versions_[index] = version_of(present);
  stored_.merge(keys);
  co_return done{};
}

} // namespace troupe
