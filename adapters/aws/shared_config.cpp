#include "adapters/aws/shared_config.hpp"

#include "adapters/system/first_of.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <sstream>

namespace troupe::aws {
namespace {

using sections = std::map<std::string, section>;

/// A comment starts a line, or follows white space.
std::string without_comment(const std::string& line) {
  for (auto mark = line.find_first_of("#;"); mark != std::string::npos;
       mark = line.find_first_of("#;", mark + 1))
    if (mark == 0 || line[mark - 1] == ' ' || line[mark - 1] == '\t')
      return line.substr(0, mark);
  return line;
}

std::string unquoted(const std::string& value) {
  const bool is_quoted = value.starts_with('"') && value.find('"', 1) == value.size() - 1;
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

/// inih cannot read these files: it drops the indentation that nests keys, and cuts long section
/// names short, which would merge profiles.
result<sections> parse(const std::string& content) {
  std::istringstream lines{content};
  sections parsed;
  section* current = &parsed[""];
  std::string parent;
  std::size_t parent_indent = 0;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const auto text = trimmed(without_comment(line));
    if (text.empty())
      continue;
    if (const auto end = text.find(']'); text.starts_with('[') && end != std::string::npos) {
      current = &parsed[trimmed(text.substr(1, end - 1))];
      parent.clear();
      continue;
    }
    const auto equals = text.find_first_of("=:");
    if (equals == std::string::npos)
      return failure{fault::rejected,
                     fmt::format("line {} is neither [PROFILE] nor key = value", number)};
    const auto key = boost::to_lower_copy(trimmed(text.substr(0, equals)));
    const auto value = unquoted(trimmed(text.substr(equals + 1)));
    const auto indent = line.find_first_not_of(" \t");
    if (!parent.empty() && indent > parent_indent) {
      current->fields[fmt::format("{}.{}", parent, key)] = value;
      continue;
    }
    current->fields[key] = value;
    parent = value.empty() ? key : "";
    parent_indent = indent;
  }
  return parsed;
}

result<sections> read_sections(const environment& variables, const std::string& variable,
                               const std::string& default_name) {
  const auto home = variables("HOME");
  const auto path =
      first_of({variables(variable), home.empty() ? "" : home + "/.aws/" + default_name});
  if (std::error_code unknown; !std::filesystem::exists(path, unknown))
    return sections{};
  const auto content = read_text(path);
  if (!content)
    return content.error();
  auto parsed = parse(*content);
  if (!parsed)
    return failure{fault::rejected, path + ": " + parsed.error().message};
  return parsed;
}

void overlay(section& below, const section& above) {
  for (const auto& [key, value] : above.fields)
    below.fields[key] = value;
}

} // namespace

result<shared_config> shared_config::read(const environment& variables) {
  const auto config = read_sections(variables, "AWS_CONFIG_FILE", "config");
  const auto credentials =
      config ? read_sections(variables, "AWS_SHARED_CREDENTIALS_FILE", "credentials") : config;
  if (!credentials)
    return credentials.error();

  shared_config both{.chosen_name = first_of({variables("AWS_PROFILE"), "default"})};
  for (const auto& [heading, keys] : *config) {
    const auto kind = heading.substr(0, heading.find_first_of(" \t"));
    const auto name = unquoted(trimmed(heading.substr(kind.size())));
    if (heading == "default")
      overlay(both.profiles[heading], keys);
    else if (kind == "profile")
      overlay(both.profiles[name], keys);
    else if (kind == "services")
      overlay(both.services[name], keys);
  }
  for (const auto& [name, keys] : *credentials)
    overlay(both.profiles[name], keys);
  return both;
}

bool is_true(const std::string& setting) {
  return boost::to_lower_copy(setting) == "true";
}

} // namespace troupe::aws
