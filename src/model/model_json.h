#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/document.h"
#include "model/model_folder.h"

namespace verto::model {

class JsonFields;

inline constexpr std::string_view model_json_name = "model.json";
inline constexpr std::string_view weights_name = "model.safetensors";
inline constexpr std::string_view model_remedy =
    "copy the whole model folder again, or use one of the run's checkpoints, which are model folders too";

struct ListedTokenizer {
  std::string identity;
  std::string checksum;
  std::vector<std::string> id_table;
  std::optional<tokenizer::Normalization> normalization;  // stated from version 3 on
};

// All of model.json.
struct ModelJson {
  ModelInfo info;
  std::string verto_version;
  std::string weights_checksum;
  bool is_joint = false;
  ListedTokenizer source;
  ListedTokenizer target;  // the same as the source, if joint
  Tuning tuning;
  std::string frozen_checksum;       // empty unless some tensors are frozen
  std::int64_t int8_panel_rows = 0;  // 0 unless the weights are Int8Weights
  std::optional<ShortlistTrial> shortlist_trial;
  std::string shortlist_checksum;  // empty unless one was learnt

  // An earlier release's model is never written to, so that it stays as that release can read it.
  [[nodiscard]] bool is_current() const { return source.normalization.has_value(); }
};

void write_model_json(const std::filesystem::path& path, const ModelJson& model);

// Refuses with every field that is missing, mistyped or out of its own range.
ModelJson read_model_json(const std::filesystem::path& path);

// The diagnostic that holds one line for each bad field.
Diagnostic invalid_model_json(const std::filesystem::path& path, std::vector<Evidence> fields);

// As model.json holds it.
Json model_info_to_json(const ModelInfo& info);
ModelInfo read_model_info(JsonFields& fields);

}  // namespace verto::model
