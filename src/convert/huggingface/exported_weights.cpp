#include "convert/huggingface/exported_weights.h"

#include <algorithm>
#include <cmath>

#include "convert/huggingface/tensor_list.h"
#include "model/positions.h"

namespace verto::convert::huggingface {
namespace {

// Low enough that an added row has no probability, and still finite in float16.
constexpr float bias_of_added_rows = -1e4F;

// [rows, width]. An added row is zeros, unless it is the marker that stands in for the decoder's start.
std::vector<float> gather_rows(const model::Model& model, const model::TensorSpec& embedding,
                               const std::vector<ExportedRow>& rows, double scale) {
  const model::Architecture& architecture = model.description.info.architecture;
  const std::int64_t width = architecture.width;
  std::vector<float> values(rows.size() * width);
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    const std::optional<TokenId> id =
        rows[row].id || !rows[row].piece ? rows[row].id : architecture.decoder_start;
    if (!id || *id >= embedding.shape.sizes().front()) continue;
    std::ranges::transform(std::span(model.weights).subspan(embedding.offset + (*id * width), width),
                           &values[row * width],
                           [&](float value) { return static_cast<float>(value * scale); });
  }
  return values;
}

std::vector<float> gather_bias(const model::Model& model, const model::TensorTable& table,
                               const std::vector<ExportedRow>& rows) {
  std::vector<float> bias(rows.size(), bias_of_added_rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (const std::optional<TokenId> id = rows[row].id)
      bias[row] = table.output_bias ? model.weights[table.tensors[*table.output_bias].offset + *id] : 0;
  }
  return bias;
}

}  // namespace

EmbeddingLayout write_exported_weights(const std::filesystem::path& path, const model::Model& model,
                                       const ExportedIds& ids, std::int64_t positions) {
  const model::Architecture& architecture = model.description.info.architecture;
  const model::TensorTable table(architecture);
  const bool is_pegasus = architecture.norm == model::NormPlacement::pre;

  // Any other scale is folded into the input embeddings, which then differ from the output layer.
  const bool scales =
      std::abs((architecture.embedding_scale / std::sqrt(static_cast<double>(architecture.width))) - 1) <
      1e-7;
  const double folded = scales ? 1 : architecture.embedding_scale;
  const std::vector<float> encoder =
      gather_rows(model, table.tensors[table.encoder.embedding], ids.source, folded);
  const std::vector<float> decoder =
      gather_rows(model, table.tensors[table.decoder.embedding], ids.target, folded);
  const std::vector<float> output = gather_rows(model, table.tensors[table.output], ids.target, 1);
  const std::vector<float> bias = gather_bias(model, table, ids.target);
  const std::vector<float> position_values = model::position_table(architecture, positions);
  const bool shares = encoder == output && decoder == output;
  // Pegasus ties all three or none.
  const EmbeddingLayout layout{shares, shares || (!is_pegasus && decoder == output), scales};

  const Axis width{"width", architecture.width};
  const Axis source{"vocab", std::ssize(ids.source)};
  const Axis target{"vocab", std::ssize(ids.target)};
  TensorList tensors;
  if (shares || is_pegasus) tensors.add("model.shared.weight", {source, width}, encoder);
  if (!shares) {
    tensors.add("model.encoder.embed_tokens.weight", {source, width}, encoder);
    tensors.add("model.decoder.embed_tokens.weight", {target, width}, decoder);
  }
  if (!layout.ties_output) tensors.add("lm_head.weight", {target, width}, output);
  tensors.add("final_logits_bias", {{"batch", 1}, target}, bias);
  for (const std::string stack : {"encoder", "decoder"}) {
    // Marian computes its own.
    if (is_pegasus)
      tensors.add("model." + stack + ".embed_positions.weight", {{"positions", positions}, width},
                  position_values);
  }
  tensors.add_layers(*find_family("marian")->lineage, model);
  tensors.write(path);
  return layout;
}

}  // namespace verto::convert::huggingface
