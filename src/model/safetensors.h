#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "model/tensor_table.h"

namespace verto::model {

// The header of a model with 1,000 layers in each stack takes about 4 MB.
inline constexpr std::int64_t max_safetensors_header_bytes = 16 << 20;

// Verto's own files hold only float32.
enum class ValueType { float32, float16, bfloat16 };

constexpr std::int64_t bytes_of(ValueType type) {
  return type == ValueType::float32 ? 4 : 2;
}

// A tensor as a header lists it.
struct StoredTensor {
  std::string name;
  std::vector<std::int64_t> sizes;
  std::int64_t begin = 0;  // in bytes, from the end of the header
  std::int64_t end = 0;
  ValueType type = ValueType::float32;
};

// Writes `values` ([table.buffer_size]) atomically, and returns the checksum of the file, as hash_file would.
std::string write_safetensors(const std::filesystem::path& path, const TensorTable& table,
                              std::span<const float> values);

// Receives whole rows of a tensor, from its value number `first` on. A tensor of one axis is one row.
using TensorSink = std::function<void(TensorSlot slot, std::size_t first, std::span<const float> values)>;

// An open file whose header is sound and accounts for its size exactly.
class SafetensorsFile {
 public:
  // `remedy` is the fix offered if the file is damaged.
  SafetensorsFile(std::filesystem::path path, std::string_view remedy);

  [[nodiscard]] const std::vector<StoredTensor>& tensors() const { return tensors_; }  // in the file's order

  // Fills `values` ([table.buffer_size]), with zeros between tensors. Refuses a file whose tensors are not
  // the table's, or whose checksum is not `checksum`. May be called once.
  void read(const TensorTable& table, std::span<float> values, const std::string& checksum);
  // The same, through a small buffer. The checksum is judged last, so a refusal voids all that `sink` got.
  void read(const TensorTable& table, const TensorSink& sink, const std::string& checksum);

 private:
  void read_exactly(std::span<char> bytes);
  [[noreturn]] void refuse(std::string fact) const;

  std::filesystem::path path_;
  std::string remedy_;
  InputFile file_;
  std::string header_;  // with its length in front
  std::vector<StoredTensor> tensors_;
};

}  // namespace verto::model
