#include "adapters/haproxy/records.hpp"

#include <openssl/sha.h>

#include <array>

namespace troupe::haproxy {
namespace {

/// A line of a map must fit in one of HAProxy's buffers.
constexpr std::size_t chunk_size = 16'000;

} // namespace

lua_table& lua_table::add(std::string_view name, const std::string& value) {
  if (!value.empty())
    fields_.append(name).append("=").append(value).append(",");
  return *this;
}

lua_table& lua_table::add_text(std::string_view name, std::string_view text) {
  return add(name, lua_string(text));
}

lua_table& lua_table::add_text_unless_empty(std::string_view name, std::string_view text) {
  return text.empty() ? *this : add_text(name, text);
}

lua_table& lua_table::add_flag(std::string_view name, bool is_set) {
  return add(name, is_set ? "true" : "");
}

lua_table& lua_table::add_keyed(std::string_view key, const std::string& value) {
  return add("[" + lua_string(key) + "]", value);
}

std::string id_of(std::string_view text) {
  std::array<char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return to_hex({hash.data(), 12});
}

stored_record store_record(leased_map<std::string>& chunks, const lua_table& record) {
  const auto text = record.str();
  const auto id = id_of(text);
  stored_record stored{'"' + id + '"'};
  for (std::size_t from = 0; from < text.size(); from += chunk_size)
    stored.leases.push_back(
        chunks.hold(id + "." + std::to_string(from / chunk_size), text.substr(from, chunk_size)));
  return stored;
}

std::string unquoted(const std::string& id) {
  return id.substr(1, id.size() - 2);
}

} // namespace troupe::haproxy
