#include "report/json/parser.hpp"

#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>
#include <vector>

#include "io/format.hpp"

namespace gpucore {
namespace {

class JsonStreamBuffer final : public std::streambuf {
 public:
  explicit JsonStreamBuffer(Stream& stream) : stream_(stream) {}

  std::uint64_t get_byte_count() const { return byte_count_; }

 private:
  int_type underflow() override {
    const std::size_t count = stream_.read({reinterpret_cast<std::uint8_t*>(buffer_.data()), buffer_.size()});
    byte_count_ += count;
    if (byte_count_ > max_json_size)
      throw Error(ErrorKind::too_large, format_text("its JSON is past the limit of {}", byte_size(max_json_size)));
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_.front());
  }

  Stream& stream_;
  std::vector<char> buffer_ = std::vector<char>(64 << 10);
  std::uint64_t byte_count_ = 0;
};

}  // namespace

std::shared_ptr<const nlohmann::json> parse_json(Stream& stream) {
  JsonStreamBuffer buffer(stream);
  std::istream input(&buffer);
  try {
    // Not ordered_json: it copies an object's members as it grows, which recurses as deep as the input nests.
    return std::make_shared<const nlohmann::json>(nlohmann::json::parse(input));
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > buffer.get_byte_count())
      throw JsonSyntaxError(ErrorKind::truncated, error.byte == 1 ? "it is empty" : "its JSON is truncated",
                            error.byte);
    throw JsonSyntaxError(ErrorKind::corrupt, format_text("it is not valid UTF-8 JSON, at byte {}", error.byte),
                          error.byte);
  } catch (const nlohmann::json::out_of_range&) {
    throw Error(ErrorKind::corrupt, "its JSON has a number that overflows");
  }
}

}  // namespace gpucore
