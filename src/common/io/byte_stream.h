#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "common/io/decompression.h"

namespace verto {

// The bytes of a file or pipe, unpacked if they are compressed.
class ByteStream {
 public:
  explicit ByteStream(const std::filesystem::path& path);
  static ByteStream standard_input();

  // Appends a block of bounded size, which may be empty.
  Supply append_to(std::string& bytes, Wait wait);

  [[nodiscard]] std::optional<double> fraction_read() const { return raw_->fraction_read(); }
  [[nodiscard]] const std::string& name() const { return raw_->name(); }

 private:
  explicit ByteStream(RawBytes raw) : raw_(std::make_unique<RawBytes>(std::move(raw))) {}

  std::unique_ptr<RawBytes> raw_;  // stays in place for the decompressor
  std::string start_;
  bool has_started_ = false;
  std::unique_ptr<Decompressor> decompressor_;
};

}  // namespace verto
