#include "convert/huggingface/imported_weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "convert/huggingface/row_stream.h"
#include "model/positions.h"
#include "model/stored_weights.h"

namespace verto::convert::huggingface {
namespace {

constexpr std::array position_names{"encoder.embed_positions.weight", "decoder.embed_positions.weight"};

std::vector<float> row_of(WeightFiles& files, const std::string& name, std::int64_t row) {
  std::vector<float> values(files.tensors.at(name).sizes.back());
  files.read_row(name, row, values);
  return values;
}

bool are_equal(WeightFiles& files, const std::string& one, const std::string& other) {
  const TensorView& first = files.tensors.at(one);
  const TensorView& second = files.tensors.at(other);
  if (first.sizes != second.sizes || first.sizes.size() != 2 || first.sizes.back() > model::max_width)
    return false;
  if (first.bytes.data() == second.bytes.data() && first.strides == second.strides &&
      !files.updates.contains(one) && !files.updates.contains(other))
    return true;
  for (std::int64_t row = 0; row < first.rows(); ++row) {
    if (row_of(files, one, row) != row_of(files, other, row)) return false;
  }
  return true;
}

// What older releases saved, and no model reads.
bool is_unused(const std::string& name, const Family& family) {
  return name.ends_with("EncDecAttention.relative_attention_bias.weight") ||
         name.ends_with("embed_positions.weights") || name.ends_with("coder.version") ||
         name == shared_name || (name == bias_name && !family.fixed.output_bias);
}

class WeightImporter {
 public:
  WeightImporter(WeightFiles& files, const StatedModel& stated, const ImportedTokenizers& tokenizers,
                 model::Architecture& architecture)
      : files_(files),
        stated_(stated),
        family_(*stated.family),
        source_(tokenizers.source),
        target_(tokenizers.target),
        architecture_(architecture) {}

  // By slot.
  std::vector<RowSources> settle() {
    check_shapes();
    if (family_.has_marian_tokenizer()) {
      settle_positions();
      settle_start();
    }
    settle_tying();
    const model::TensorTable table(architecture_);
    std::vector<RowSources> sources(table.tensors.size());
    for (NamedPart& part : layer_parts(*family_.lineage, table, stated_.feed_forward))
      sources[part.slot].parts.push_back(std::move(part));
    sources[table.encoder.embedding] = {{{encoder_name}}, source_.rows};
    sources[table.decoder.embedding] = {{{decoder_name}}, target_.rows};
    sources[table.output] = {{{output_name}}, target_.rows};
    if (table.output_bias && files_.tensors.contains(bias_name))
      sources[*table.output_bias].values = output_bias();
    return sources;
  }

 private:
  [[nodiscard]] const TensorView& view(const std::string& name) const { return files_.tensors.at(name); }

  [[nodiscard]] std::vector<model::TensorSpec> expected_tensors() const {
    const model::Architecture& sizes = stated_.info.architecture;
    const Axis width{"width", sizes.width};
    const Axis target{"vocab", sizes.target_vocab};
    std::vector<model::TensorSpec> expected{{encoder_name, {{"vocab", sizes.source_vocab}, width}},
                                            {decoder_name, {target, width}},
                                            {output_name, {target, width}}};
    if (sizes.output_bias && files_.tensors.contains(bias_name)) {
      // An adapter that resizes the embeddings leaves the bias short, and Transformers pads it with zeros.
      const std::int64_t stored = view(bias_name).sizes.empty() ? 0 : view(bias_name).sizes.back();
      expected.push_back(
          {bias_name, {{"batch", 1}, {"vocab", std::clamp<std::int64_t>(stored, 1, target.size)}}});
    }
    for (const char* name : position_names) {
      if (family_.has_marian_tokenizer() && files_.tensors.contains(name))
        expected.push_back({name, {{"positions", view(name).rows()}, width}});
    }
    for (NamedPart& part : layer_parts(*family_.lineage, model::TensorTable(sizes), stated_.feed_forward))
      expected.push_back({std::move(part.name), std::move(part.shape)});
    return expected;
  }

  void check_shapes() const {
    std::vector<model::StoredTensor> stored;
    for (const auto& [name, tensor] : files_.tensors) {
      if (!is_unused(name, family_)) stored.push_back({name, tensor.sizes});
    }
    const std::vector<model::TensorSpec> expected = expected_tensors();
    Diagnostic odd =
        Diagnostic::error("model-mismatch", "the weights are not those that config.json describes")
            .fixed_by("take all the files of the folder from one model, and undo any edit of config.json");
    for (std::string& fact : model::describe_odd_tensors(stored, expected))
      odd = odd.at(files_.origin.string(), std::move(fact));
    if (!odd.evidence.empty()) throw Error(odd);

    // Strides let a small file describe tensors of any size. A real one has a byte for each value, however
    // they are tied.
    double values = 0;
    for (const model::TensorSpec& spec : expected) values += static_cast<double>(spec.shape.count());
    if (values > 2 * static_cast<double>(files_.mapped_bytes()))
      throw Error(damaged_file(files_.origin, "describes far more values than it holds", download_remedy));
  }

  // A table that is not stored is computed in halves.
  [[nodiscard]] bool has_positions(const std::string& name, model::PositionLayout layout) const {
    if (!files_.tensors.contains(name)) return layout == model::PositionLayout::halves;
    constexpr float rounding = 0.002F;  // of bfloat16, just below 1
    const std::int64_t width = architecture_.width;
    const std::vector<float> computed =
        model::position_table({.width = width, .position_layout = layout}, view(name).rows());
    for (std::int64_t row = 0; row < view(name).rows(); ++row) {
      if (!std::ranges::equal(row_of(files_, name, row), std::span(computed).subspan(row * width, width),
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

  void settle_tying() {
    const bool shares_ids = source_.rows == target_.rows &&
                            tokenizer::TokenizerPair{source_.tokenizer, target_.tokenizer}.shares_ids();
    const bool ties_inputs = shares_ids && are_equal(files_, encoder_name, decoder_name);
    if (are_equal(files_, decoder_name, output_name)) {
      architecture_.tie_embeddings = ties_inputs ? model::Tying::all : model::Tying::target;
    } else {
      architecture_.tie_embeddings = ties_inputs ? model::Tying::inputs : model::Tying::none;
    }
  }

  void settle_start() {
    const TokenId row = stated_.info.architecture.decoder_start.value();
    const std::vector<float> start = row_of(files_, decoder_name, row);
    if (std::ranges::count(start, 0.0F) == std::ssize(start)) {
      architecture_.decoder_start.reset();
    } else if (!architecture_.decoder_start) {
      throw Error(Diagnostic::error("vocab-mismatch", "the decoder starts from an id that has no piece")
                      .at("config.json decoder_start_token_id", fmt::format("is {}", row))
                      .at("the target vocabulary", "has " + format_count(architecture_.target_vocab, "id"))
                      .fixed_by("take all the files of the folder from one model"));
    }
  }

  std::vector<float> output_bias() {
    std::vector<float> stored = row_of(files_, bias_name, 0);
    stored.resize(stated_.info.architecture.target_vocab);
    std::vector<float> bias(target_.rows.size());
    for (TokenId id = 0; id < std::ssize(bias); ++id) {
      const float value = stored[target_.rows[id]];
      if (std::isinf(value) && value < 0 && id != architecture_.target_end) {
        architecture_.banned_ids.push_back(id);
      } else {
        bias[id] = value;
      }
    }
    return bias;
  }

  WeightFiles& files_;
  const StatedModel& stated_;
  const Family& family_;
  const ImportedSide& source_;
  const ImportedSide& target_;
  model::Architecture& architecture_;
};

}  // namespace

void name_embeddings(WeightFiles& files, const StatedModel& stated, Findings& findings) {
  const auto fill = [&](const char* name, const char* from, bool may_serve) {
    if (may_serve && files.tensors.contains(from))
      files.tensors.emplace(name, TensorView(files.tensors.at(from)));
  };
  const bool shares = stated.shares_embeddings;
  const bool ties = stated.ties_output;
  const bool is_marian = stated.family->has_marian_tokenizer();
  fill(decoder_name, shared_name, shares);
  fill(decoder_name, encoder_name, shares && (ties || !is_marian));
  fill(decoder_name, output_name, ties);
  fill(encoder_name, shared_name, true);
  fill(encoder_name, decoder_name, shares && (ties || !is_marian));
  fill(output_name, decoder_name, ties);
  // Other families go by their tensors, as Transformers 5 does.
  if (!is_marian || !ties || !files.tensors.contains(output_name) ||
      are_equal(files, output_name, decoder_name))
    return;
  files.tensors[output_name] = TensorView(files.tensors.at(decoder_name));
  findings.add(Diagnostic::note("head-ignored",
                                "the stored output layer is ignored, as the config ties it to the embeddings")
                   .at("config.json tie_word_embeddings", "is true")
                   .at(files.origin.string(), fmt::format("{} differs from them", output_name))
                   .fixed_by("nothing is needed; if that layer was trained, set tie_word_embeddings to false "
                             "and import again"));
}

ImportedWeights import_weights(std::shared_ptr<WeightFiles> files, const StatedModel& stated,
                               const ImportedTokenizers& tokenizers, model::Architecture& architecture) {
  std::vector<RowSources> sources = WeightImporter(*files, stated, tokenizers, architecture).settle();
  std::vector<model::TensorSpec> tensors = model::TensorTable(architecture).tensors;
  for (model::TensorSlot slot = 0; slot < tensors.size(); ++slot)
    tensors[slot].type = type_that_holds(*files, sources[slot]);
  return {tensors,
          [files = std::move(files), sources = std::move(sources), tensors](const model::TensorSink& sink) {
            for (model::TensorSlot slot = 0; slot < tensors.size(); ++slot)
              stream_rows(
                  *files, sources[slot], tensors[slot],
                  [&](std::size_t first, std::span<const float> values) { sink(slot, first, values); });
          }};
}

}  // namespace verto::convert::huggingface
