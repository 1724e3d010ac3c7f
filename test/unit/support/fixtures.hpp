#pragma once

// Files and keys, made afresh for each test.

#include <filesystem>
#include <string>

namespace troupe::testing {

/// A folder that is removed with the object.
class scratch_folder {
public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  const std::filesystem::path& path() const { return path_; }
  /// Returns the file's whole path.
  std::string write(const std::string& name, const std::string& content) const;

private:
  std::filesystem::path path_;
};

/// Both in PEM.
struct pem_pair {
  std::string certificate;
  std::string key;
};

/// A certificate that is its own authority, for a name such as `IP:127.0.0.1` or `DNS:a.invalid`.
pem_pair self_signed(const std::string& alternative_name = "IP:127.0.0.1");

/// In PEM, and encrypted if there is a pass phrase.
std::string rsa_key(const std::string& pass_phrase = {});

} // namespace troupe::testing
