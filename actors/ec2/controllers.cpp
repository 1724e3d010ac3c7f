#include "actors/ec2/controllers.hpp"

#include "actors/ec2/reports.hpp"
#include "messages/kinds/ec2_instance.hpp"

namespace troupe {

void add_ec2(runtime_options& runtime, ec2_options options) {
  runtime.watched.push_back(&ec2_instance::type);
  runtime.reported.insert(runtime.reported.end(),
                          {&instance_question::type, &instance_observation::type});
  const auto common = share(std::move(options));
  runtime.controllers.insert(runtime.controllers.end(),
                             {instance_controller(common), region_controller(common)});
}

} // namespace troupe
