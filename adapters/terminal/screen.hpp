#pragma once

// The terminal itself.

#include "adapters/terminal/layout.hpp"

#include <csignal>
#include <termios.h>

namespace troupe::terminal {

struct screen_size {
  std::size_t rows = unlimited;
  std::size_t columns = unlimited;
};

enum class tone : std::uint8_t { plain, heading, bar, warning, error, stale };

struct frame_line {
  std::string text;
  tone look = tone::plain;
};

using frame = std::vector<frame_line>;

bool is_output_a_terminal();
/// Unlimited, unless stdout is a terminal.
screen_size output_size();
/// To stdout. A reader that leaves early, as `head` does, is no failure.
result<done> print(const lines& text);

/// While it lives, this thread blocks the signals that `full_screen` hears. New threads inherit
/// that.
class without_signals {
public:
  without_signals();
  without_signals(const without_signals&) = delete;
  without_signals& operator=(const without_signals&) = delete;
  ~without_signals();

private:
  sigset_t former_mask_{};
};

/// Takes the terminal over, and gives it back as it was. It hears signals by blocking them, so any
/// other thread must have been made under `without_signals`.
class full_screen {
public:
  struct input {
    std::string keys;
    bool is_ending = false;
  };

  full_screen();
  full_screen(const full_screen&) = delete;
  full_screen& operator=(const full_screen&) = delete;
  ~full_screen();

  /// Does nothing if the screen shows it already, so that text can be selected.
  void draw(const frame& page);
  /// Returns early at a key or a signal, such as that of a new size.
  input wait(duration patience);

private:
  void enter();
  void leave();
  /// Returns whether the signal asks to end.
  bool handle_signal();
  std::string read_keys();

  without_signals blocked_;
  int signals_;
  bool has_keyboard_ = true;
  bool has_colour_;
  std::optional<termios> former_modes_;
  std::string drawn_;
};

} // namespace troupe::terminal
