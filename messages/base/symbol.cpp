#include "messages/base/symbol.hpp"

#include <mutex>
#include <ostream>
#include <unordered_map>

namespace troupe {
namespace {

struct text_hash : std::hash<std::string_view> {
  using is_transparent = void;
};

struct symbol_table {
  std::mutex mutex;
  std::unordered_map<std::string, std::atomic<std::size_t>, text_hash, std::equal_to<>> entries;
};

/// It is never destroyed, since other threads may still hold symbols when the process exits.
symbol_table& table() {
  static auto* const only = new symbol_table;
  return *only;
}

} // namespace

symbol::symbol(std::string_view text) {
  if (text.empty())
    return;
  auto& [mutex, entries] = table();
  const std::scoped_lock lock{mutex};
  auto found = entries.find(text);
  if (found == entries.end())
    found = entries.emplace(text, 0).first;
  entry_ = &*found;
  ++entry_->second;
}

/// The count reaches 0 only under the lock, so no lookup can find an entry that is about to go.
void symbol::release() noexcept {
  auto& users = entry_->second;
  for (auto seen = users.load(); seen > 1;)
    if (users.compare_exchange_weak(seen, seen - 1))
      return;
  auto& [mutex, entries] = table();
  const std::scoped_lock lock{mutex};
  if (--users == 0)
    entries.erase(entries.find(entry_->first));
}

std::ostream& operator<<(std::ostream& out, const symbol& text) {
  return out << text.str();
}

std::size_t symbol::count() {
  const std::scoped_lock lock{table().mutex};
  return table().entries.size();
}

} // namespace troupe
