#include "convert/huggingface/imported_weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/machine.h"
#include "common/text.h"
#include "model/stored_weights.h"

namespace verto::convert::huggingface {
namespace {

constexpr const char* shared_name = "shared.weight";
constexpr const char* encoder_name = "encoder.embed_tokens.weight";
constexpr const char* decoder_name = "decoder.embed_tokens.weight";
constexpr const char* output_name = "lm_head.weight";
constexpr const char* bias_name = "final_logits_bias";
constexpr std::array position_names{"encoder.embed_positions.weight", "decoder.embed_positions.weight"};

class WeightImporter {
 public:
  WeightImporter(const WeightFiles& files, const StatedModel& stated, const ImportedTokenizers& tokenizers,
                 model::Architecture& architecture)
      : files_(files),
        stated_(stated),
        source_(tokenizers.source),
        target_(tokenizers.target),
        architecture_(architecture) {
    // A file may keep tied tensors under any of their names.
    const bool shares = stated.shares_embeddings;
    const bool ties = stated.ties_output;
    decoder_ = first_stored(
        {{decoder_name, true}, {shared_name, shares}, {output_name, ties}, {encoder_name, shares && ties}});
    encoder_ = first_stored({{encoder_name, true}, {shared_name, true}, {decoder_, shares && ties}});
    output_ = ties ? decoder_ : output_name;
  }

  std::vector<float> read(Findings& findings) {
    check_shapes();
    if (files_.tensors.contains(output_name) && !equals_output(output_name)) {
      findings.add(
          Diagnostic::note("head-ignored",
                           "the stored output layer is ignored, as the config ties it to the embeddings")
              .at("config.json tie_word_embeddings", "is true")
              .at(files_.origin.string(), fmt::format("{} differs from {}", output_name, output_))
              .fixed_by("nothing is needed; if that layer was trained, set tie_word_embeddings to false and "
                        "import again"));
    }
    settle_positions();
    settle_tying();
    const model::TensorTable table(architecture_);
    weights_.resize(table.buffer_size);
    for (const NamedPart& part : layer_parts(table, stated_.feed_forward)) {
      const std::int64_t rows = view(part.spec.name).rows();
      for (TokenId row = 0; row < rows; ++row)
        copy_row(part.spec.name, row, part.spec.offset + (row * part.row_stride));
    }
    copy_embedding(output_, target_, table.tensors[table.output]);
    if (table.encoder.embedding != table.output)
      copy_embedding(encoder_, source_, table.tensors[table.encoder.embedding]);
    if (table.decoder.embedding != table.output)
      copy_embedding(decoder_, target_, table.tensors[table.decoder.embedding]);
    if (files_.tensors.contains(bias_name)) copy_bias(table.tensors[*table.output_bias]);
    settle_start();
    return std::move(weights_);
  }

 private:
  [[nodiscard]] const TensorView& view(const std::string& name) const { return files_.tensors.at(name); }

  // Of the names that may serve; or else the first, to be reported as missing.
  [[nodiscard]] std::string first_stored(const std::vector<std::pair<std::string, bool>>& names) const {
    for (const auto& [name, may_serve] : names) {
      if (may_serve && files_.tensors.contains(name)) return name;
    }
    return names.front().first;
  }

  [[nodiscard]] std::vector<model::TensorSpec> expected_tensors() const {
    const model::Architecture& sizes = stated_.info.architecture;
    const Axis width{"width", sizes.width};
    const Axis source{"vocab", sizes.source_vocab};
    const Axis target{"vocab", sizes.target_vocab};
    std::vector<model::TensorSpec> expected;
    const auto expect = [&](const std::string& name, Shape shape) {
      if (files_.tensors.contains(name) || name == encoder_ || name == decoder_ || name == output_)
        expected.push_back({name, std::move(shape)});
    };
    for (const char* name : {shared_name, encoder_name}) expect(name, {source, width});
    for (const char* name : {decoder_name, output_name}) expect(name, {target, width});
    expect(bias_name, {{"batch", 1}, target});
    for (const char* name : position_names) {
      if (files_.tensors.contains(name)) expect(name, {{"positions", view(name).rows()}, width});
    }
    for (NamedPart& part : layer_parts(model::TensorTable(sizes), stated_.feed_forward))
      expected.push_back(std::move(part.spec));
    return expected;
  }

  void check_shapes() const {
    std::vector<model::StoredTensor> stored;
    for (const auto& [name, tensor] : files_.tensors) stored.push_back({name, tensor.sizes});
    const std::vector<model::TensorSpec> expected = expected_tensors();
    Diagnostic odd =
        Diagnostic::error("model-mismatch", "the weights are not those that config.json describes")
            .fixed_by(
                "take all the files of the folder from one Marian model, and undo any edit of config.json");
    for (std::string& fact : model::describe_odd_tensors(stored, expected))
      odd = odd.at(files_.origin.string(), std::move(fact));
    if (!odd.evidence.empty()) throw Error(odd);

    // Strides let a small file describe tensors of any size.
    double bytes = 0;
    for (const model::TensorSpec& spec : expected) {
      const bool is_a_copy = spec.shape.size_of("vocab") && spec.name != encoder_ && spec.name != output_;
      if (!is_a_copy) bytes += sizeof(float) * static_cast<double>(spec.shape.count());
    }
    const auto memory = static_cast<double>(available_memory());
    if (bytes <= memory) return;
    throw Error(Diagnostic::error("too-little-memory", "the model does not fit in memory")
                    .at(files_.origin.string(), "takes " + format_bytes(bytes) + " in float32")
                    .at("this machine", "has " + format_bytes(memory))
                    .fixed_by("import it on a larger machine"));
  }

  [[nodiscard]] std::vector<float> row_of(const std::string& name, std::int64_t row) const {
    std::vector<float> values(view(name).sizes.back());
    view(name).read_row(row, values);
    return values;
  }

  // A table that is not stored is computed in halves.
  [[nodiscard]] bool has_positions(const std::string& name, model::PositionLayout layout) const {
    if (!files_.tensors.contains(name)) return layout == model::PositionLayout::halves;
    constexpr float rounding = 0.002F;  // of bfloat16, just below 1
    const std::int64_t width = architecture_.width;
    const std::vector<float> computed =
        model::position_table({.width = width, .position_layout = layout}, view(name).rows());
    for (std::int64_t row = 0; row < view(name).rows(); ++row) {
      if (!std::ranges::equal(row_of(name, row), std::span(computed).subspan(row * width, width),
                              [](float a, float b) { return std::abs(a - b) <= rounding; })) {
        return false;
      }
    }
    return true;
  }

  void settle_positions() {
    for (const model::PositionLayout layout :
         {model::PositionLayout::halves, model::PositionLayout::interleaved}) {
      architecture_.position_layout = layout;
      if (has_positions(position_names[0], layout) && has_positions(position_names[1], layout)) return;
    }
    const std::string odd =
        position_names[has_positions(position_names[0], model::PositionLayout::halves) ? 1 : 0];
    throw Error(
        Diagnostic::error("cannot-import", "Verto cannot compute a model with its own table of positions")
            .at(files_.origin.string(), odd + " is not Marian's sines and cosines, and may have been trained")
            .fixed_by("use this model with Transformers, or import another"));
  }

  [[nodiscard]] bool equals_output(const std::string& name) const {
    return name == output_ || std::ranges::all_of(target_.rows, [&](TokenId row) {
             return row_of(name, row) == row_of(output_, row);
           });
  }

  void settle_tying() {
    const bool shares_ids = source_.rows == target_.rows &&
                            tokenizer::TokenizerPair{source_.tokenizer, target_.tokenizer}.shares_ids();
    architecture_.tie_embeddings = model::Tying::none;
    if (equals_output(decoder_))
      architecture_.tie_embeddings =
          shares_ids && equals_output(encoder_) ? model::Tying::all : model::Tying::target;
  }

  void settle_start() {
    const std::vector<float> start = row_of(decoder_, stated_.info.architecture.decoder_start.value());
    if (std::ranges::count(start, 0.0F) == std::ssize(start)) {
      architecture_.decoder_start.reset();
    } else if (!architecture_.decoder_start) {
      throw Error(Diagnostic::error("vocab-mismatch", "the decoder starts from an id that has no piece")
                      .at("config.json decoder_start_token_id",
                          fmt::format("is {}", *stated_.info.architecture.decoder_start))
                      .at("the target vocabulary", "has " + format_count(architecture_.target_vocab, "id"))
                      .fixed_by("take all the files of the folder from one model"));
    }
  }

  void require_finite(const std::string& name, std::span<const float> values) const {
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return;
    throw Error(damaged_file(files_.origin, fmt::format("holds a value in {} that is not finite", name),
                             "download the model again, or use one whose training did not diverge"));
  }

  void copy_row(const std::string& name, TokenId row, std::int64_t offset) {
    const TensorView& tensor = view(name);
    const std::span<float> place = std::span(weights_).subspan(offset, tensor.sizes.back());
    tensor.read_row(row, place);
    require_finite(name, place);
  }

  void copy_embedding(const std::string& name, const ImportedSide& side, const model::TensorSpec& spec) {
    for (std::int64_t id = 0; id < std::ssize(side.rows); ++id)
      copy_row(name, side.rows[id], spec.offset + (id * architecture_.width));
  }

  void copy_bias(const model::TensorSpec& spec) {
    const std::vector<float> stored = row_of(bias_name, 0);
    const std::span<float> bias = std::span(weights_).subspan(spec.offset, target_.rows.size());
    for (TokenId id = 0; id < std::ssize(bias); ++id) {
      const float value = stored[target_.rows[id]];
      if (std::isinf(value) && value < 0 && id != architecture_.target_end) {
        architecture_.banned_ids.push_back(id);
      } else {
        bias[id] = value;
      }
    }
    require_finite(bias_name, bias);
  }

  const WeightFiles& files_;
  const StatedModel& stated_;
  const ImportedSide& source_;
  const ImportedSide& target_;
  model::Architecture& architecture_;
  std::string encoder_;  // the names under which these embeddings are stored
  std::string decoder_;
  std::string output_;
  std::vector<float> weights_;
};

}  // namespace

std::vector<float> import_weights(const WeightFiles& files, const StatedModel& stated,
                                  const ImportedTokenizers& tokenizers, model::Architecture& architecture,
                                  Findings& findings) {
  return WeightImporter(files, stated, tokenizers, architecture).read(findings);
}

}  // namespace verto::convert::huggingface
