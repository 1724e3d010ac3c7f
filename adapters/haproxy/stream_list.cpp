#include "adapters/haproxy/stream_list.hpp"

#include "adapters/system/system.hpp"

namespace troupe::haproxy {
namespace {

// A stream's line has `be=SECTION srv=SERVER`.
result<std::set<std::string>> places_of_streams(const runtime_api& api) {
  const auto listing = api.ask("show sess");
  if (!listing)
    return listing.error();
  std::set<std::string> places;
  std::string section;
  for (const auto& field : split(*listing, " \n")) {
    if (field.starts_with("be="))
      places.insert(section = field.substr(3));
    else if (field.starts_with("srv="))
      places.insert(section + "/" + field.substr(4));
  }
  return places;
}

} // namespace

bool stream_list::has_any_in(const std::string& place) {
  if (!places_)
    places_ = places_of_streams(api_);
  return !*places_ || (**places_).contains(place);
}

} // namespace troupe::haproxy
