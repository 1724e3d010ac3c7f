#pragma once

#include "adapters/doctor/report.hpp"
#include "messages/base/result.hpp"

namespace troupe::doctor {

/// Gathers what one check finds, on however many objects.
class findings {
public:
  explicit findings(std::string name) : name_(std::move(name)) {}

  /// What has been found already is not added again.
  void add(verdict result, std::string detail, std::string remedy = {});
  void fail(std::string detail, std::string remedy) {
    add(verdict::fail, std::move(detail), std::move(remedy));
  }
  void warn(std::string detail, std::string remedy) {
    add(verdict::warn, std::move(detail), std::move(remedy));
  }
  /// `what` could not be read, which says nothing of whether it is right. `remedy` is for a
  /// refusal.
  void skip(const std::string& what, const failure& why, const std::string& remedy = {});

  /// The worst first, and no more than a screenful. With none, one pass that says `otherwise`.
  report or_pass(std::string otherwise) const;

private:
  std::string name_;
  report found_;
};

/// Such as "1 Gateway" or "3 Gateways".
std::string counted(std::size_t count, std::string_view noun);

} // namespace troupe::doctor
