#include "adapters/terminal/layout.hpp"

#include "adapters/system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace troupe::terminal {
namespace {

bool starts_a_letter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
}

/// Sums and differences of two such spans fit in a `duration`.
constexpr std::chrono::seconds longest_span = std::chrono::years{140};

} // namespace

std::string shown(json::view text) {
  return printable(text.text());
}

std::string shown_count(json::view number) {
  return std::to_string(number.wide_integer());
}

duration read_milliseconds(json::view number) {
  const auto millis = std::strtod(number.dump().c_str(), nullptr);
  const auto seconds = std::clamp(millis / 1000, 0.0, to_seconds(longest_span));
  return std::chrono::round<duration>(std::chrono::duration<double>{seconds});
}

wall_time read_time(json::view timestamp) {
  std::istringstream input{timestamp.text()};
  std::tm parts{};
  double fraction = 0;
  input >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%S");
  if (input.peek() == '.')
    input >> fraction;
  const std::chrono::seconds whole{timegm(&parts)};
  if (input.get() != 'Z' || fraction >= 1 || whole < 0s || whole > longest_span)
    throw json::type_error{timestamp.dump() + " is not a time"};
  return wall_time{whole + std::chrono::round<duration>(std::chrono::duration<double>{fraction})};
}

std::string brief(duration span) {
  if (span <= 0s)
    return "0ms";
  if (span < 1ms)
    return "<1ms";
  if (span < 1s)
    return fmt::format("{}ms", span / 1ms);
  if (span < 1min)
    return fmt::format("{}.{}s", span / 1s, span % 1s / 100ms);
  if (span < 1h)
    return fmt::format("{}m{}s", span / 1min, span % 1min / 1s);
  if (span < 24h)
    return fmt::format("{}h{}m", span / 1h, span % 1h / 1min);
  return fmt::format("{}d{}h", span / 24h, span % 24h / 1h);
}

std::string time_of_day(wall_time when) {
  const auto span = when.time_since_epoch();
  return fmt::format("{:02}:{:02}:{:02}.{:03}", span % 24h / 1h, span % 1h / 1min, span % 1min / 1s,
                     span % 1s / 1ms);
}

std::string relative(json::view timestamp, wall_time now) {
  if (!timestamp)
    return "";
  const auto when = read_time(timestamp);
  return when > now ? "in " + brief(when - now) : brief(now - when) + " ago";
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_a_letter));
}

std::string fitted(std::string_view text, std::size_t width) {
  if (width_of(text) <= width)
    return std::string{text};
  std::size_t letters = 0;
  const auto cut = std::ranges::find_if(
      text, [&](char byte) { return starts_a_letter(byte) && ++letters == width; });
  return width == 0 ? "" : std::string{text.begin(), cut} + "…";
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string all;
  for (const auto& part : parts)
    if (!part.empty())
      all.append(all.empty() ? "" : separator).append(part);
  return all;
}

lines aligned(const table& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));
  }

  lines padded;
  for (const auto& row : rows) {
    auto& line = padded.emplace_back(indent);
    for (std::size_t column = 0; column < row.size(); ++column)
      if (widths[column] > 0)
        line.append(row[column]).append(widths[column] - width_of(row[column]) + 2, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return padded;
}

} // namespace troupe::terminal
