#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/io/raw_bytes.h"

namespace verto {

// Gives the content of a stream whose first bytes have been read already.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  // Appends a block of bounded size, which may be empty. Throws Error for damage.
  virtual Supply append_to(std::string& bytes, Wait wait) = 0;
};

// Enough of a stream's start to tell its compression. A shorter start that holds a line feed is text.
inline constexpr std::size_t bytes_to_tell_compression = 16;

// For gzip, bzip2, xz, zstd or a zip archive of one file. Null if `start` is none of these. `input` must
// outlive the result.
std::unique_ptr<Decompressor> open_decompressor(RawBytes& input, const std::string& start);

// The names of the files in a zip archive, or none if it is not one.
std::vector<std::string> files_in_zip(const std::filesystem::path& path);

}  // namespace verto
