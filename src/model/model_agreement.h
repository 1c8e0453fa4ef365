#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/findings.h"
#include "model/model_json.h"
#include "model/safetensors.h"

namespace verto::model {

// The files of a model folder, as far as they could be opened.
struct ModelParts {
  std::filesystem::path folder;
  ModelJson json;
  std::optional<SafetensorsFile> weights;
  std::optional<tokenizer::Tokenizer> source;
  std::optional<tokenizer::Tokenizer> target;
  std::optional<SafetensorsFile> frozen_weights;
  std::optional<Int8Weights> int8_weights;  // instead of `weights`
  std::shared_ptr<const Shortlist> shortlist;
};

// Adds one diagnostic for each cause of disagreement between model.json, the weights and the tokenizers.
void check_agreement(const ModelParts& parts, Findings& findings);

}  // namespace verto::model
