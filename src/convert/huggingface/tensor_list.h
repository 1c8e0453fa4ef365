#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "convert/huggingface/tensor_names.h"
#include "model/model_folder.h"

namespace verto::convert::huggingface {

// Tensors under Transformers' names, on their way into a safetensors file.
class TensorList {
 public:
  // The values must outlive the list. Zeros come before them, if they are too few for the shape.
  void add(std::string name, Shape shape, std::span<const float> values);
  // All that layer_parts names.
  void add_layers(const Lineage& names, const model::Model& model);
  void write(const std::filesystem::path& path) const;

 private:
  std::vector<model::TensorSpec> specs_;
  std::vector<std::span<const float>> values_;
};

}  // namespace verto::convert::huggingface
