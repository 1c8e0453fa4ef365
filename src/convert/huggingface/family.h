#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "common/document.h"
#include "model/architecture.h"

namespace verto::convert::huggingface {

// A key of config.json that holds one of the architecture's sizes.
struct SizeKey {
  const char* key;
  std::int64_t model::Architecture::* field;
  std::int64_t most;
};

struct AttentionNames {
  const char* query;
  const char* key;
  const char* value;
  const char* output;
  const char* norm;
};

// What related families have in common: the keys of config.json, and the names of modules.
struct Lineage {
  std::vector<SizeKey> sizes;
  const char* prefix;    // of every tensor but the output layer's
  const char* sublayer;  // formatted with the stack, the layer, and the sublayer's place in it
  AttentionNames self_attention;
  AttentionNames cross_attention;
  const char* inner;
  std::array<const char*, 2> gated_inner;
  const char* outer;
  const char* feed_forward_norm;
  const char* final_norm;
};

// How a family is told what to do.
enum class Marking {
  tags,     // >>deu<< before the source, in multilingual models
  prompts,  // "translate English to German: " or <2de> before the source
  codes,    // each side starts with its language's code
  start,    // each side starts with <s>
};

// One model_type of Transformers, for import and export alike.
struct Family {
  std::string_view type;
  std::string_view model_class;
  const Lineage* lineage;
  Marking marking;
  model::Architecture fixed;  // what no key changes
  std::string_view defaults;  // a JSON object: what its config class takes for a key that is left out

  [[nodiscard]] bool is_t5() const { return marking == Marking::prompts; }
  [[nodiscard]] bool has_marian_tokenizer() const { return marking == Marking::tags; }
  // With the size of a learned table of positions, if it has one.
  [[nodiscard]] std::vector<SizeKey> size_keys() const;
  [[nodiscard]] Json config_defaults() const;
};

const std::vector<Family>& families();
const Family* find_family(std::string_view type);  // null if there is none

// Transformers' names. The first of each activation is the one that is written.
Choices<model::Activation> activation_names();

}  // namespace verto::convert::huggingface
