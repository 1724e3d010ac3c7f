#include "actors/ec2/absence.hpp"

#include "messages/kinds/ec2_instance.hpp"

#include <fmt/core.h>

namespace troupe::ec2 {

task<result<done>> confirm_absence(context& self, compute& cloud) {
  const auto subject = self.subject<ec2_instance>();
  const auto& record = subject->record;
  if (record && record->spec.region != subject->spec.region)
    co_return failure{fault::rejected,
                      fmt::format("the launch annotation names {}, and the spec {}",
                                  record->spec.region, subject->spec.region),
                      looking_elsewhere};
  if (!record || record->account.empty())
    co_return done{};
  const auto account = co_await cloud.account(subject->spec.region);
  if (!account)
    co_return account.error();
  if (*account != record->account)
    co_return failure{
        fault::denied,
        fmt::format("the instance is in account {}, and Troupe's keys are those of {}",
                    record->account, *account),
        looking_elsewhere};
  co_return done{};
}

} // namespace troupe::ec2
