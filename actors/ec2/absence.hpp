#pragma once

#include "actors/runtime/context.hpp"
#include "messages/ports/compute.hpp"

namespace troupe::ec2 {

/// The code of the failure when Troupe's keys or the spec's region are not the recorded ones.
inline const std::string looking_elsewhere = "WrongAccountOrRegion";

/// For a read that did not show the object's instance. It fails unless that read was made where the
/// instance was launched, since EC2 shows nothing of another account or region.
task<result<done>> confirm_absence(context& self, compute& cloud);

} // namespace troupe::ec2
