#pragma once

// What an Ec2Instance's actor reads from its own object, and writes to it.

#include "actors/ec2/instance_rules.hpp"
#include "actors/runtime/controller.hpp"

namespace troupe::ec2 {

inline const std::string finalizer = "ec2instance.compute.cloud.com";

/// The id is empty if the object has no instance, or has given up on the one that status names.
std::string instance_id_of(const ec2_instance& subject);

/// The recorded one, in case a CRD with no rules has let the spec's be edited.
const std::string& region_of(const ec2_instance& subject);

/// Stores the record, and the finalizer with it. Writes nothing if both are there already.
task<result<done>> save_record(context& self, launch_record record);
task<result<done>> drop_finalizer(context& self);

/// Tags an instance that was taken over as this object's. An IAM policy may allow nothing else
/// before that, so it is a call of its own.
reply<done> claim(context& self, compute& cloud);

/// Stores `status` with the Ready condition, if that changes anything.
task<result<done>> report(context& self, ec2_status status, readiness ready);

/// A failure that will pass leaves status as it is, or one throttled call would unready them all.
task<outcome> report_unreadable(context& self, failure why);

/// AWS's refusal as the end of a reconcile. The runtime would take a conflict or a 404 for
/// Kubernetes', and so for routine.
outcome failed(failure why);

/// Blank if there is none.
condition ready_condition(const ec2_status& status);

void show_conditions(context& self, const std::vector<condition>& conditions);

} // namespace troupe::ec2
