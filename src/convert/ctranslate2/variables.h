#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "convert/ctranslate2/model_file.h"
#include "model/model_folder.h"
#include "model/tensor_table.h"

namespace verto::convert {

// The output bias of a banned id. Its probability comes out as exactly zero, and unlike minus infinity it
// stays finite when CTranslate2 computes in float16.
inline constexpr float ct2_banned_bias = -1e4F;

// How many positions an exported model can read or write.
std::int64_t ct2_positions(const model::ModelInfo& info);

// What keeps a model of these sizes out of model.bin. The origins are keys of model.json.
std::vector<Evidence> ct2_size_obstacles(const model::ModelInfo& info);

// A model under the names of CTranslate2's TransformerSpec. It views `weights`, which must outlive it.
class Ct2Transformer {
 public:
  Ct2Transformer(const model::ModelInfo& info, std::span<const float> weights);
  Ct2Transformer(const Ct2Transformer&) = delete;
  Ct2Transformer& operator=(const Ct2Transformer&) = delete;

  [[nodiscard]] const Ct2Variables& variables() const { return variables_; }

 private:
  [[nodiscard]] Ct2Tensor tensor(model::TensorSlot slot) const;
  void add_stack(const std::string& scope, const model::Stack& stack);
  void add_linear(const std::string& scope, const model::Linear& linear, std::int64_t part = 0,
                  std::int64_t parts = 1);
  void add_sublayer(const std::string& name, const model::Stack& stack, const model::Sublayer& sublayer);
  void add_norm(const std::string& scope, const model::Norm& norm);
  void add_projection();

  model::Architecture architecture_;
  model::TensorTable table_;
  std::span<const float> weights_;
  std::vector<float> positions_;
  std::vector<float> output_bias_;
  Ct2Variables variables_;
};

}  // namespace verto::convert
