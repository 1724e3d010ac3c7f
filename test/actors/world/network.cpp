#include "test/actors/world/network.hpp"

#include <algorithm>

namespace troupe::test {

int network::count(std::string_view text) const {
  return static_cast<int>(
      std::ranges::count_if(calls, [&](const call& each) { return each.mentions(text); }));
}

std::vector<std::string> network::writes_to(std::string_view server, std::size_t since) const {
  std::vector<std::string> writes;
  for (auto index = since; index < calls.size(); ++index)
    if (calls[index].is_write && calls[index].server == server)
      writes.push_back(calls[index].what);
  return writes;
}

void network::disturb(std::string text, fate destiny, int times) {
  decide = [otherwise = decide, text = std::move(text), destiny = std::move(destiny),
            left = std::make_shared<int>(times)](const call& sent) {
    return sent.mentions(text) && (*left)-- > 0 ? destiny : otherwise(sent);
  };
}

} // namespace troupe::test
