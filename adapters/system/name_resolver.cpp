#include "adapters/system/name_resolver.hpp"

#include <arpa/inet.h>
#include <array>
#include <atomic>
#include <ifaddrs.h>
#include <netdb.h>
#include <thread>

namespace troupe {
namespace {

using address_set = std::set<std::string>;

/// Each blocks a thread, so that a slow name holds up no other.
constexpr int most_lookups = 64;
/// Each takes servers and health checks in the proxy.
constexpr std::size_t most_addresses = 32;

std::string text_of_ipv4(const sockaddr* address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, text.data(),
            text.size());
  return text.data();
}

result<address_set> own_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0)
    return failure{fault::unavailable, "cannot list this pod's own addresses"};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner{first, freeifaddrs};
  address_set own;
  for (const auto* each = first; each != nullptr; each = each->ifa_next)
    if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET)
      own.insert(text_of_ipv4(each->ifa_addr));
  return own;
}

result<address_set> look_up_permitted(const std::string& name) {
  const auto own = own_addresses();
  if (!own)
    return own.error();
  // The final dot keeps the name from being completed with the proxy's own namespace.
  const auto absolute = name.ends_with('.') ? name : name + ".";
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int status = getaddrinfo(absolute.c_str(), nullptr, &hints, &first);
  if (status == EAI_NONAME || status == EAI_NODATA)
    return address_set{};
  if (status != 0)
    return failure{fault::unavailable, "cannot look up " + name + ": " + gai_strerror(status)};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{first, freeaddrinfo};
  address_set found;
  for (const auto* each = first; each != nullptr; each = each->ai_next)
    if (auto address = text_of_ipv4(each->ai_addr); is_permitted_address(address, *own))
      found.insert(std::move(address));
  while (found.size() > most_addresses)
    found.erase(found.begin());
  return found;
}

class system_resolver final : public name_resolver {
public:
  reply<address_set> addresses_of(const std::string& name) override {
    if (++*lookups_ > most_lookups) {
      --*lookups_;
      return {failure{fault::throttled, "too many names are being looked up"}};
    }
    const promise<address_set> found;
    std::thread{[found, name, lookups = lookups_] {
      found.answer(look_up_permitted(name));
      --*lookups;
    }}.detach();
    return found.get_reply();
  }

private:
  std::shared_ptr<std::atomic<int>> lookups_ = std::make_shared<std::atomic<int>>();
};

} // namespace

bool is_permitted_address(const std::string& address, const std::set<std::string>& own) {
  constexpr int first_multicast = 224;
  std::array<unsigned char, 4> bytes{};
  if (inet_pton(AF_INET, address.c_str(), bytes.data()) != 1 || own.contains(address))
    return false;
  const bool is_link_local = bytes[0] == 169 && bytes[1] == 254;
  return bytes[0] != 0 && bytes[0] != IN_LOOPBACKNET && !is_link_local
         && bytes[0] < first_multicast;
}

std::shared_ptr<name_resolver> make_name_resolver() {
  return std::make_shared<system_resolver>();
}

} // namespace troupe
