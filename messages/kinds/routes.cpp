#include "messages/kinds/routes.hpp"

#include <stdexcept>

namespace troupe {

const route_traits& traits_of(std::string_view kind) {
  const route_traits* found = nullptr;
  for_each_route_kind([&]<class Route>() {
    if (Route::type.name == kind)
      found = &Route::kind_traits;
  });
  if (found == nullptr)
    throw std::logic_error{std::string{kind} + " is not a kind of route"};
  return *found;
}

} // namespace troupe
