#pragma once

#include <regex.h>

#include <stdexcept>
#include <string>

namespace troupe::yaml {

/// A POSIX extended regular expression. `std::regex` recurses for each character of its input.
class pattern {
public:
  explicit pattern(const std::string& expression) {
    if (regcomp(&compiled_, expression.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw std::logic_error{"not a regular expression: " + expression};
  }
  pattern(const pattern&) = delete;
  pattern& operator=(const pattern&) = delete;
  ~pattern() { regfree(&compiled_); }

  bool matches(const std::string& text) const {
    return text.find('\0') == std::string::npos
           && regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

private:
  regex_t compiled_{};
};

} // namespace troupe::yaml
