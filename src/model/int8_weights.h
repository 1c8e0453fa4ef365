#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include "common/files.h"
#include "model/packed_layout.h"
#include "model/weight_stream.h"

namespace verto::model {

inline constexpr std::string_view int8_weights_name = "model.int8";

// A file that is the CPU engine's own block of int8 weights; docs/formats.md gives its layout. The number of
// rows in a panel suits the processor that wrote it.
class Int8Weights {
 public:
  // Refuses a file whose size is not that of the architecture.
  Int8Weights(std::filesystem::path path, const Architecture& architecture, std::size_t panel_rows);

  void require_checksum(const std::string& checksum) const;

  [[nodiscard]] std::size_t panel_rows() const { return layout_.panel_rows; }
  [[nodiscard]] std::shared_ptr<const std::byte> mapped() const { return {file_, bytes()}; }

  // The same values in panels of another size. `block` holds zeros.
  void copy_to(std::byte* block, const PackedLayout& layout) const;
  // As float32.
  void read(const TensorSink& sink) const;

 private:
  [[nodiscard]] const std::byte* bytes() const {
    return reinterpret_cast<const std::byte*>(file_->bytes().data());
  }

  std::filesystem::path path_;
  std::shared_ptr<const MappedFile> file_;
  TensorTable table_;
  PackedLayout layout_;
};

}  // namespace verto::model
