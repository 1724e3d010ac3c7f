#include "adapters/probe/http2.hpp"

namespace troupe::probe {
namespace {

enum frame_type : std::uint8_t { data = 0, headers = 1, reset = 3, settings = 4 };
enum frame_flag : std::uint8_t { end_stream = 1, end_headers = 4, padded = 8 };

constexpr std::string_view client_preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
constexpr std::size_t frame_header_size = 9;
constexpr std::size_t request_stream = 1;

std::string big_endian(std::size_t number, unsigned width) {
  std::string bytes;
  while (width-- > 0)
    bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

std::size_t number_in(std::string_view bytes) {
  std::size_t number = 0;
  for (const char each : bytes)
    number = (number << 8U) | static_cast<unsigned char>(each);
  return number;
}

std::string frame(frame_type type, unsigned flags, std::size_t stream, const std::string& payload) {
  return big_endian(payload.size(), 3) + big_endian(type, 1) + big_endian(flags, 1)
         + big_endian(stream, 4) + payload;
}

/// HPACK's literal with a new name and no Huffman coding (RFC 7541, 6.2.2), for texts shorter than
/// 127 bytes.
std::string literal_field(const std::string& name, const std::string& value) {
  return big_endian(0, 1) + big_endian(name.size(), 1) + name + big_endian(value.size(), 1) + value;
}

std::string_view without_padding(std::string_view payload) {
  const auto padding = number_in(payload.substr(0, 1));
  return padding < payload.size() ? payload.substr(1, payload.size() - 1 - padding) : "";
}

} // namespace

/// The pseudo-headers must come first, and a colon sorts before every letter.
std::string encode_http2_request(const string_map& headers) {
  std::string block;
  for (const auto& [name, value] : headers)
    block += literal_field(name, value);
  return std::string{client_preface} + frame(settings, 0, 0, "")
         + frame(frame_type::headers, end_stream | end_headers, request_stream, block);
}

http2_response decode_http2_response(std::string_view received) {
  http2_response read;
  while (!read.is_complete && received.size() >= frame_header_size) {
    const auto length = number_in(received.substr(0, 3));
    if (received.size() < frame_header_size + length)
      break;
    const auto type = number_in(received.substr(3, 1));
    const auto flags = number_in(received.substr(4, 1));
    const auto payload = received.substr(frame_header_size, length);
    if (number_in(received.substr(5, 4)) == request_stream) {
      if (type == data)
        read.body += (flags & padded) != 0 ? without_padding(payload) : payload;
      read.is_complete =
          type == reset || ((type == data || type == headers) && (flags & end_stream) != 0);
    }
    received.remove_prefix(frame_header_size + length);
  }
  return read;
}

} // namespace troupe::probe
