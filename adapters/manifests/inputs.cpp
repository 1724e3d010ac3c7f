#include "adapters/manifests/inputs.hpp"

#include "adapters/system/spelling.hpp"
#include "messages/base/collections.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

namespace troupe::manifests {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file_mib = 32;

failure unreadable(const std::string& name, const std::string& why) {
  return {fault::rejected, fmt::format("cannot read {}: {}", name, why)};
}

result<std::vector<fs::path>> list_folder(const std::string& folder, bool is_recursive) try {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator each{folder}; each != end(each); ++each) {
    if (!is_recursive)
      each.disable_recursion_pending();
    const auto extension = each->path().extension();
    if ((extension == ".yaml" || extension == ".yml" || extension == ".json")
        && !each->is_directory())
      files.push_back(each->path());
  }
  if (files.empty())
    return unreadable(folder, is_recursive ? "it holds no .yaml, .yml or .json file"
                                           : "it holds no .yaml, .yml or .json file, and its "
                                             "subfolders are read only with --recursive");
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& wrong) {
  return unreadable(wrong.path1().empty() ? folder : wrong.path1().string(),
                    wrong.code().message());
}

/// Stops at the limit, since a pipe has no size to ask for and may have no end.
result<std::string> read_bytes(std::FILE* file, const std::string& name) {
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (const auto size = std::fread(chunk.data(), 1, chunk.size(), file)) {
    bytes.append(chunk.data(), size);
    if (bytes.size() > largest_file_mib << 20U)
      return unreadable(name, fmt::format("it passes the limit of {} MiB", largest_file_mib));
  }
  if (std::ferror(file) != 0)
    return unreadable(name, std::generic_category().message(errno));
  return bytes;
}

result<std::string> read_path(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rb"),
                                                             std::fclose};
  if (const int error = errno; !file)
    return unreadable(path, std::generic_category().message(error) + path_suggestion(path));
  return read_bytes(file.get(), path);
}

std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes.front() == '\xfe' ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) << 8U
                                   | static_cast<unsigned char>(bytes[at + 1 - high]));
  return boost::locale::conv::utf_to_utf<char>(units);
}

input from_utf8(std::string name, std::string_view bytes) {
  namespace utf = boost::locale::utf;
  input decoded{std::move(name)};
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    const auto* const start = next;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) {
      decoded.text.append(start, next);
      continue;
    }
    if (decoded.garbled_line == 0)
      decoded.garbled_line = static_cast<std::size_t>(std::count(bytes.begin(), start, '\n')) + 1;
    decoded.text += "\ufffd";
    next = start + 1;
  }
  return decoded;
}

} // namespace

result<std::vector<std::string>> list_files(const sources& given) {
  std::vector<std::string> files;
  for (const auto& path : given.paths) {
    if (std::error_code unknown; path == "-" || !fs::is_directory(path, unknown)) {
      files.push_back(path);
      continue;
    }
    const auto found = list_folder(path, given.is_recursive);
    if (!found)
      return found.error();
    append(files, *found);
  }
  return files;
}

result<input> load(const std::string& path) {
  const auto name = path == "-" ? "stdin" : path;
  const auto bytes = path == "-" ? read_bytes(stdin, name) : read_path(path);
  if (!bytes)
    return bytes.error();
  const bool is_utf16 = bytes->starts_with("\xff\xfe") || bytes->starts_with("\xfe\xff");
  auto loaded = is_utf16 ? input{name, from_utf16(*bytes)} : from_utf8(name, *bytes);
  // Files that were joined into one each bring their own mark.
  constexpr std::string_view mark = "\ufeff";
  if (loaded.text.starts_with(mark))
    loaded.text.erase(0, mark.size());
  boost::replace_all(loaded.text, "\n\ufeff", "\n");
  return loaded;
}

} // namespace troupe::manifests
