#include "adapters/takeover/old_objects.hpp"
#include "adapters/takeover/takeover.hpp"

#include <algorithm>

namespace troupe::takeover {
namespace {

void fill_config(json::view source, old_config& into) {
  into.load_balancer_id = source["spec"]["loadBalancerId"].text();
}

void fill_pod(json::view source, old_pod& into) {
  const auto phase = source["status"]["phase"].text();
  into.runs_old_controller = phase != "Succeeded" && phase != "Failed";
}

void fill_deployment(json::view source, deployment& into) {
  const auto has_old_image = [](json::view container) {
    return container["image"].text().find("oke-gateway-api-controller") != std::string::npos;
  };
  const auto status = source["status"];
  const auto pods = source["spec"]["replicas"].integer(1) + status["replicas"].integer()
                    + status["terminatingReplicas"].integer();
  into.runs_old_controller =
      pods > 0
      && std::ranges::any_of(source["spec"]["template"]["spec"]["containers"].items(),
                             has_old_image);
}

} // namespace

std::vector<kubernetes::codec> codecs() {
  return {kubernetes::codec_for<old_config>(fill_config), kubernetes::codec_for<old_pod>(fill_pod),
          kubernetes::codec_for<deployment>(fill_deployment)};
}

} // namespace troupe::takeover
