#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/files.h"

namespace verto {

// What came of asking a stream for more.
enum class Supply { more, not_yet, ended };

// Whether to wait for a terminal or pipe. Only without waiting can the answer be `not_yet`.
enum class Wait { no, yes };

// The bytes of a file or pipe as they are stored.
class RawBytes {
 public:
  // No file means standard input.
  RawBytes(std::optional<InputFile> file, std::string name);

  // Appends a block of bounded size.
  Supply append_to(std::string& bytes, Wait wait);

  [[nodiscard]] std::optional<double> fraction_read() const;  // unset for a pipe
  [[nodiscard]] const std::string& name() const { return name_; }

  static constexpr std::size_t block_bytes = 1 << 16;

 private:
  std::optional<InputFile> file_;
  int descriptor_;
  std::string name_;
  std::int64_t size_ = 0;  // 0 unless a regular file
  std::int64_t position_ = 0;
  bool has_ended_ = false;
};

}  // namespace verto
