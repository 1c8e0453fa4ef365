#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace verto {

// Compresses a stream as a file's extension asks.
class Compressor {
 public:
  using Sink = std::function<void(std::string_view)>;

  // Null unless the name ends in .gz, .bz2, .xz, .zst or .zip. What `sink` throws is passed on.
  static std::unique_ptr<Compressor> for_file(const std::filesystem::path& name, Sink sink);

  virtual ~Compressor() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

}  // namespace verto
