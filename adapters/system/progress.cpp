#include "adapters/system/progress.hpp"

#include "adapters/system/system.hpp"
#include "adapters/system/text.hpp"

#include <iostream>
#include <unistd.h>

namespace troupe {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
/// A line that wrapped could not be erased.
constexpr std::string_view wrapping_off = "\x1b[?7l";
constexpr std::string_view wrapping_on = "\x1b[?7h";

} // namespace

progress_line::progress_line()
    : is_on_terminal_(isatty(STDERR_FILENO) == 1 && process_environment("TERM") != "dumb") {}

void progress_line::show(std::string_view step) {
  if (!is_on_terminal_)
    return;
  std::cerr << erase_line << wrapping_off << printable(step) << wrapping_on << std::flush;
  is_shown_ = true;
}

void progress_line::erase() {
  if (std::exchange(is_shown_, false))
    std::cerr << erase_line << std::flush;
}

} // namespace troupe
