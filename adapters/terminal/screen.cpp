#include "adapters/terminal/screen.hpp"

#include "adapters/system/system.hpp"

#include <fmt/core.h>

#include <array>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace troupe::terminal {
namespace {

// The alternate screen, with no cursor. Lines do not wrap, since wide letters can overrun them.
constexpr std::string_view take_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view give_screen_back = "\x1b[?7h\x1b[?25h\x1b[?1049l";

bool write_out(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size()
         && std::fflush(stdout) == 0;
}

sigset_t heard_signals() {
  sigset_t heard;
  sigemptyset(&heard);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH})
    sigaddset(&heard, number);
  return heard;
}

int listen_for_signals() {
  const auto heard = heard_signals();
  const int source = signalfd(-1, &heard, SFD_CLOEXEC);
  if (source < 0)
    throw std::system_error{errno, std::generic_category(), "cannot listen for signals"};
  return source;
}

std::string_view attributes_of(tone look, bool has_colour) {
  switch (look) {
  case tone::heading:
    return "1";
  case tone::bar:
    return "7";
  case tone::warning:
    return has_colour ? "33" : "0";
  case tone::error:
    return has_colour ? "31" : "1";
  case tone::stale:
    return "2";
  default:
    return "0";
  }
}

} // namespace

bool is_output_a_terminal() {
  return isatty(STDOUT_FILENO) == 1;
}

screen_size output_size() {
  if (!is_output_a_terminal())
    return {};
  winsize size{};
  const bool is_known =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
  return is_known ? screen_size{size.ws_row, size.ws_col} : screen_size{24, 80};
}

result<done> print(const lines& text) {
  std::string all;
  for (const auto& line : text)
    all.append(line).append("\n");
  if (!write_out(all) && errno != EPIPE)
    return failure{fault::unavailable, "cannot write: " + std::generic_category().message(errno)};
  return done{};
}

without_signals::without_signals() {
  const auto heard = heard_signals();
  pthread_sigmask(SIG_BLOCK, &heard, &former_mask_);
}

without_signals::~without_signals() {
  pthread_sigmask(SIG_SETMASK, &former_mask_, nullptr);
}

full_screen::full_screen()
    : signals_(listen_for_signals()), has_colour_(process_environment("NO_COLOR").empty()) {
  enter();
}

full_screen::~full_screen() {
  leave();
  close(signals_);
}

void full_screen::enter() {
  if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) {
    former_modes_ = modes;
    modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  }
  write_out(take_screen);
}

void full_screen::leave() {
  write_out(give_screen_back);
  if (former_modes_)
    tcsetattr(STDIN_FILENO, TCSANOW, &*former_modes_);
}

void full_screen::draw(const frame& page) {
  std::string all;
  for (std::size_t row = 0; row < page.size(); ++row)
    all += fmt::format("\x1b[{};1H\x1b[2K\x1b[{}m{}\x1b[0m", row + 1,
                       attributes_of(page[row].look, has_colour_), page[row].text);
  if (all != drawn_)
    write_out(all);
  drawn_ = std::move(all);
}

full_screen::input full_screen::wait(duration patience) {
  std::array<pollfd, 2> sources{{{signals_, POLLIN}, {has_keyboard_ ? STDIN_FILENO : -1, POLLIN}}};
  const auto timeout =
      std::chrono::ceil<std::chrono::milliseconds>(std::clamp<duration>(patience, 0s, 1min));
  if (poll(sources.data(), sources.size(), static_cast<int>(timeout.count())) <= 0)
    return {};
  if (sources[0].revents != 0)
    return {.is_ending = handle_signal()};
  return {.keys = read_keys()};
}

bool full_screen::handle_signal() {
  signalfd_siginfo caught{};
  if (read(signals_, &caught, sizeof caught) != sizeof caught)
    return true;
  drawn_.clear();
  if (caught.ssi_signo == SIGTSTP) {
    leave();
    std::ignore = std::raise(SIGSTOP);
    enter();
  }
  return caught.ssi_signo != SIGTSTP && caught.ssi_signo != SIGWINCH;
}

std::string full_screen::read_keys() {
  std::array<char, 64> keys{};
  const auto count = read(STDIN_FILENO, keys.data(), keys.size());
  has_keyboard_ = count > 0;
  return has_keyboard_ ? std::string{keys.data(), static_cast<std::size_t>(count)} : "";
}

} // namespace troupe::terminal
