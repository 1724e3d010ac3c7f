#include "adapters/cli/doctor_probe.hpp"

namespace troupe::cli {

result<doctor::report> run_probe(const doctor_options&, const config::settings&, live_reader&,
                                 const std::vector<doctor::site>&) {
  return failure{fault::rejected, "--probe is not built yet"};
}

} // namespace troupe::cli
