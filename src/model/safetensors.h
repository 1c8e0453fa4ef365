#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "model/weight_stream.h"

namespace verto::model {

// The header of a model with 1,000 layers in each stack takes about 4 MB.
inline constexpr std::int64_t max_safetensors_header_bytes = 16 << 20;

// A tensor as a header lists it.
struct StoredTensor {
  std::string name;
  std::vector<std::int64_t> sizes;
  std::int64_t begin = 0;  // in bytes, from the end of the header
  std::int64_t end = 0;
  ValueType type = ValueType::float32;
};

// Writes atomically, and returns the checksum of the file, as hash_file would. `values` gives all the tensors
// in their order, under any slots. `metadata`, if any, is a JSON object.
std::string write_safetensors(const std::filesystem::path& path, const std::vector<TensorSpec>& tensors,
                              const WeightStream& values, std::string_view metadata = {});

// The same for some of a table's tensors: in float32, or each in the smallest type that holds it exactly.
std::string write_safetensors(const std::filesystem::path& path, const TensorTable& table,
                              const std::vector<TensorSlot>& slots, const TensorValues& values,
                              bool narrows = false);

// An open file whose header is sound and accounts for its size exactly.
class SafetensorsFile {
 public:
  // `remedy` is the fix offered if the file is damaged.
  SafetensorsFile(std::filesystem::path path, std::string_view remedy);

  [[nodiscard]] const std::vector<StoredTensor>& tensors() const { return tensors_; }  // in the file's order

  // Refuses a file whose tensors are not those of `slots`, or whose checksum is not `checksum`. That is
  // judged last, so a refusal voids all that `sink` got. May be called once.
  void read(const TensorTable& table, const std::vector<TensorSlot>& slots, const TensorSink& sink,
            const std::string& checksum);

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
