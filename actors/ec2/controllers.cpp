#include "actors/ec2/controllers.hpp"

#include "actors/ec2/reports.hpp"
#include "messages/kinds/ec2_instance.hpp"

namespace troupe {

void add_ec2(runtime_options& runtime, ec2_options options) {
  runtime.watched.push_back(&ec2_instance::type);
  append(runtime.reported, {&instance_question::type, &instance_observation::type});
  const auto common = share(std::move(options));
  append(runtime.controllers, {instance_controller(common), region_controller(common)});
}

} // namespace troupe
