// Prints the Authorization header that Troupe would send, so that an end-to-end test can compare it
// with that of Oracle's own signer. The body comes on stdin.

#include "adapters/oci/config_file.hpp"

#include <iostream>
#include <iterator>

int main(int argc, char** argv) try {
  using namespace troupe;
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.size() != 4) {
    std::cerr << "usage: oci-sign CONFIG_FILE METHOD URL DATE\n";
    return 2;
  }
  const auto profile = oci::read_profile({words[0]});
  const auto address = http::url::parse(words[2]);
  if (!profile || !address) {
    std::cerr << (profile ? address.error() : profile.error()).message << '\n';
    return 1;
  }
  http::request sent{.method = words[1], .address = *address};
  sent.body.assign(std::istreambuf_iterator{std::cin}, {});
  oci::sign(sent, profile->signer, words[3]);
  std::cout << sent.headers["authorization"] << '\n';
  return 0;
} catch (const std::exception& thrown) {
  std::cerr << thrown.what() << '\n';
  return 1;
}
