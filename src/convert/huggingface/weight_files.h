#pragma once

#include <filesystem>
#include <vector>

#include "common/files.h"
#include "convert/huggingface/repository.h"
#include "convert/huggingface/tensor_view.h"

namespace verto::convert::huggingface {

// A repository's tensors: from safetensors if it has them, else from pytorch_model.bin; whole or in shards.
class WeightFiles {
 public:
  explicit WeightFiles(const Repository& repository);

  std::filesystem::path origin;  // the file, or the index of the shards
  TensorViews tensors;           // named without the leading "model.", which a bare MarianModel lacks

 private:
  void add(const std::filesystem::path& path);

  std::vector<MappedFile> files_;
};

// The tensors of a safetensors file, which view its bytes. Throws Unreadable or UnsoundHeader.
TensorViews read_safetensors_views(std::string_view bytes);

}  // namespace verto::convert::huggingface
