// Prints the Authorization header that Troupe would send, so that a test can compare it with that
// of AWS's own signer. The body comes on stdin, and the key from the usual variables.

#include "adapters/aws/signer.hpp"
#include "adapters/system/system.hpp"

#include <iostream>
#include <iterator>

int main(int argc, char** argv) try {
  using namespace troupe;
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.size() < 5 || words.size() % 2 == 0) {
    std::cerr << "usage: aws-sign SERVICE REGION UNIX_TIME METHOD URL [HEADER VALUE]...\n";
    return 2;
  }
  const auto address = http::url::parse(words[4]);
  if (!address) {
    std::cerr << address.error().message << '\n';
    return 1;
  }
  http::request sent{.method = words[3], .address = *address};
  for (std::size_t name = 5; name < words.size(); name += 2)
    sent.headers[words[name]] = words[name + 1];
  sent.body.assign(std::istreambuf_iterator{std::cin}, {});
  aws::sign(sent,
            {process_environment("AWS_ACCESS_KEY_ID"), process_environment("AWS_SECRET_ACCESS_KEY"),
             process_environment("AWS_SESSION_TOKEN")},
            {words[0], words[1], wall_time{std::chrono::seconds{std::stoll(words[2])}}});
  std::cout << sent.headers["authorization"] << '\n';
  return 0;
} catch (const std::exception& thrown) {
  std::cerr << thrown.what() << '\n';
  return 1;
}
