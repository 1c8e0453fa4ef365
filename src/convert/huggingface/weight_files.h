#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/files.h"
#include "convert/huggingface/repository.h"
#include "convert/huggingface/tensor_view.h"

namespace verto::convert::huggingface {

// What LoRA adds to a matrix: `by_row`, [rows, rank], times `by_column`, [rank, columns].
struct LowRankUpdate {
  std::vector<float> by_row;
  std::vector<float> by_column;
};

// A repository's tensors: from safetensors if it has them, else from PyTorch's file; whole or in shards. They
// are mapped, and little of them is in memory at any time.
class WeightFiles {
 public:
  explicit WeightFiles(const Repository& repository);

  // The tensors of one more file, which live as long as this does.
  TensorViews map_file(const std::filesystem::path& path);

  // Fills the start of `values`, with any update added.
  void read_row(const std::string& name, std::int64_t row, std::span<float> values);
  [[nodiscard]] std::int64_t mapped_bytes() const;

  std::filesystem::path origin;  // the file, or the index of the shards
  TensorViews tensors;           // named without the leading "model.", which a model without its head lacks
  std::map<std::string, LowRankUpdate> updates;

 private:
  std::vector<MappedFile> files_;
  std::int64_t values_read_ = 0;  // since pages were last given back
};

std::string without_model_prefix(const std::string& name);

// The tensors of a safetensors file, which view its bytes. Throws Unreadable or UnsoundHeader.
TensorViews read_safetensors_views(std::string_view bytes);

}  // namespace verto::convert::huggingface
