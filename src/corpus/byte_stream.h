#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/files.h"

struct z_stream_s;

namespace verto {

// What came of asking a stream for more.
enum class Supply { more, not_yet, ended };

// Whether to wait for a terminal or pipe. Only without waiting can the answer be `not_yet`.
enum class Wait { no, yes };

// The bytes of a file or pipe, unpacked if they are gzip.
class ByteStream {
 public:
  explicit ByteStream(const std::filesystem::path& path);
  static ByteStream standard_input();

  // Appends a block of bounded size, which may be empty.
  Supply append_to(std::string& bytes, Wait wait);

  [[nodiscard]] std::optional<double> fraction_read() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  ByteStream(std::optional<InputFile> file, std::string name);

  Supply read_block(std::string& bytes, Wait wait);
  Supply recognize(Wait wait);
  Supply inflate_block(std::string& bytes, Wait wait);
  [[noreturn]] void refuse_gzip(const std::string& fact) const;

  std::optional<InputFile> file_;  // unset for standard input
  int descriptor_;
  std::string name_;
  std::int64_t size_ = 0;  // 0 unless a regular file
  std::int64_t position_ = 0;
  bool has_ended_ = false;
  bool is_recognized_ = false;
  bool is_inside_member_ = false;  // gzip files may be joined end to end
  std::string held_;               // read, but not yet handed over or inflated
  std::size_t held_used_ = 0;
  std::shared_ptr<z_stream_s> gzip_;
};

}  // namespace verto
