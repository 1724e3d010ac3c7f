#include "adapters/haproxy/sources.hpp"

#include "messages/base/http_text.hpp"

#include <boost/asio/ip/network_v4.hpp>

namespace troupe::haproxy {

std::vector<source_block> blocks_of(const std::set<std::string>& sources) {
  std::vector<source_block> blocks;
  for (const auto& text : sources) {
    boost::system::error_code error;
    const auto network = boost::asio::ip::make_network_v4(text, error);
    if (!error && is_made_of(text, "./"))
      blocks.push_back({text, network.network().to_uint(), network.broadcast().to_uint()});
  }
  return blocks;
}

} // namespace troupe::haproxy
