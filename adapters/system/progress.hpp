#pragma once

#include <string_view>

namespace troupe {

/// One line on stderr that says what a command is doing. It shows only on a terminal, and is erased
/// before anything else is printed.
class progress_line {
public:
  progress_line();
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { erase(); }

  void show(std::string_view step);
  void erase();

private:
  bool is_on_terminal_;
  bool is_shown_ = false;
};

} // namespace troupe
