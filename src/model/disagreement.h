#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/architecture.h"

namespace verto::model {

// Tensors that share a fault. The first stands for all.
struct TensorGroup {
  std::string first;
  std::int64_t count = 0;

  void add(std::string fact);
  [[nodiscard]] std::string summary() const;
};

// One cause of difference between stored weights and what is asked of them, however many tensors it touches.
struct Disagreement {
  std::string key;       // a field of Architecture: "width", "decoder_layers", "target_vocab", "heads"...
  std::string found;     // its value in the stored model: "512"
  std::string expected;  // "256"
  // What to say of the stored side, by named axes where tensors show it:
  // "decoder.output is [vocab=24003, width=512], and likewise 1 more tensor", "heads is 8".
  std::string fact;

  [[nodiscard]] bool is_vocabulary() const { return key == "source_vocab" || key == "target_vocab"; }
};

// Every field that differs, in the order of Architecture's fields.
std::vector<Disagreement> compare_architectures(const Architecture& found, const Architecture& expected);

}  // namespace verto::model
