#include "adapters/haproxy/tls_store.hpp"

#include "adapters/haproxy/records.hpp"
#include "messages/base/collections.hpp"

namespace troupe::haproxy {
namespace {

/// The refusal of a file that is in use ends in "can't be deleted!".
constexpr auto was_deleted = "' deleted!";

/// `kind` is `cert` or `ca-file`. HAProxy has one transaction at a time, so a failed one is ended.
result<done> commit(std::string_view kind, const std::string& file, const std::string& pem,
                    const runtime_api& api) {
  if (pem.size() > largest_payload)
    return failure{fault::rejected, "the file is too large for the runtime API"};
  // These answer by other words if the file is there already, which does no harm.
  if (const auto begun = api.ask(fmt::format("new ssl {} {}", kind, file)); !begun)
    return begun.error();
  auto ended = api.order(fmt::format("set ssl {} {}", kind, file), file + "!", pem);
  if (ended)
    ended = api.order(fmt::format("commit ssl {} {}", kind, file), "Success!");
  if (!ended)
    std::ignore = api.ask(fmt::format("abort ssl {} {}", kind, file));
  return ended;
}

} // namespace

std::string client_certificate_file(const std::string& name) {
  return fmt::format("client-{}.pem", id_of(name));
}

tls_store::tls_store(certificates_by_file certificates, authorities_by_file authorities)
    : certificates_(std::move(certificates)), authorities_(std::move(authorities)) {
  for (const auto& [file, each] : certificates_)
    if (each.is_for_backends)
      perhaps_unread_.insert(file);
}

void tls_store::add_files(string_map& files) const {
  for (const auto& [file, pem] : authorities_)
    files[file] = *pem;
  for (const auto& [file, each] : certificates_) {
    files[file] = each.pem.reveal();
    if (each.list.empty())
      continue;
    // The first line is the default. With no filter, HAProxy would take every name in it.
    if (each.hostname.empty())
      files[each.list].insert(0, file + " !*\n");
    else
      files[each.list] += fmt::format("{} {}\n", file, each.hostname);
  }
}

result<done> tls_store::put(const std::string& file, const certificate& wanted,
                            const runtime_api& api) {
  const auto* const held = find_or_null(certificates_, file);
  if (held != nullptr && *held == wanted && !perhaps_unread_.contains(file))
    return done{};
  auto ended = commit("cert", file, wanted.pem.reveal(), api);
  if (ended && held == nullptr && !wanted.list.empty())
    ended = api.order("add ssl crt-list " + wanted.list, "Success!",
                      fmt::format("{} {}\n", file, wanted.hostname));
  if (ended) {
    certificates_[file] = wanted;
    perhaps_unread_.erase(file);
  }
  return ended;
}

result<done> tls_store::remove_all_but(const certificates_by_file& wanted, const runtime_api& api) {
  const auto is_leaving = [&](const auto& each) {
    return !each.second.hostname.empty() && !wanted.contains(each.first);
  };
  for (const auto& [file, each] : filtered(certificates_, is_leaving)) {
    if (auto removed =
            api.order(fmt::format("del ssl crt-list {0} {1}; del ssl cert {1}", each.list, file),
                      was_deleted);
        !removed)
      return removed;
    certificates_.erase(file);
  }
  return done{};
}

bool tls_store::can_take(const std::string& file, const boxed<std::string>& pem) const {
  return file.empty() || authorities_.contains(file) || pem->size() <= largest_payload;
}

result<done> tls_store::put_authorities(const std::string& file, const boxed<std::string>& pem,
                                        const runtime_api& api) {
  if (file.empty() || authorities_.contains(file))
    return done{};
  auto ended = commit("ca-file", file, *pem, api);
  if (ended)
    authorities_[file] = pem;
  return ended;
}

void tls_store::sweep(const authorities_by_file& authorities,
                      const certificates_by_file& certificates, const runtime_api& api) {
  std::erase_if(authorities_, [&](const auto& each) {
    return !authorities.contains(each.first)
           && api.order("del ssl ca-file " + each.first, was_deleted);
  });
  std::erase_if(certificates_, [&](const auto& each) {
    return each.second.is_for_backends && !certificates.contains(each.first)
           && api.order("del ssl cert " + each.first, was_deleted);
  });
}

} // namespace troupe::haproxy
