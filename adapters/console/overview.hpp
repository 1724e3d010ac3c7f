#pragma once

#include "actors/runtime/runtime.hpp"
#include "adapters/console/attention.hpp"
#include "adapters/json/writer.hpp"
#include "messages/base/replica_facts.hpp"

namespace troupe::console {

json::value overview(const runtime& replica, const replica_facts& self,
                     std::vector<replica_facts> replica_list, mailbox_watch& mailboxes,
                     wall_time now);

} // namespace troupe::console
