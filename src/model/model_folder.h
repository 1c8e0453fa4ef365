#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <memory>
#include <optional>
#include "model/architecture.h"
#include "model/int8_weights.h"
#include "model/safetensors.h"
#include "model/sequence_template.h"
#include "model/shortlist.h"
#include "search/options.h"
#include "tokenizer/tokenizer.h"

namespace verto::model {

struct ModelParts;

// In pieces, for a model that does not say.
inline constexpr std::int64_t assumed_longest_source = 200;

// What the training text was like. Zero means not known, as for an imported model.
struct TextProfile {
  std::int64_t max_length = 0;        // the limit on pieces a side in training
  std::int64_t longest_source = 0;    // in pieces, among the pairs trained on
  double length_ratio = 0;            // all target pieces over all source pieces
  double source_pieces_per_byte = 0;  // all source pieces over all bytes of source text

  // Ids of the source tokenizer that are common in one language and rare in the other, in rising order.
  TokenIds typical_source_ids;
  TokenIds typical_target_ids;
  double typical_source_ids_per_byte = 0;  // how often the first kind occurs in source text

  double multi_sentence_share = 0;         // of the sources, those that held several sentences
  std::vector<std::string> abbreviations;  // of the source language, without their full stop, in order
};

// A head of cross-attention that follows which source word a target word translates.
struct AlignmentHead {
  std::int64_t layer = 0;
  std::int64_t head = 0;
  bool is_shifted = false;  // it does so as it reads the target piece, one step after predicting it

  bool operator==(const AlignmentHead&) const = default;
};

// What model.json says, apart from the files that it lists.
struct ModelInfo {
  Architecture architecture;
  std::string source_language;
  std::string target_language;
  std::map<std::string, TokenId> tags;  // reserved source ids, by name
  search::SearchOptions search;
  TextProfile text;
  std::int64_t trained_steps = 0;
  std::string data_identity;     // of the shards that it was trained on
  bool needs_tag = false;        // every source that it was trained on had a tag
  std::int64_t preparation = 1;  // as in the manifest of those shards
  std::vector<LanguageMark> marks;
  std::string family;             // of Transformers' models, such as "t5", for one that came from there
  std::int64_t added_pieces = 0;  // the last of the tokenizer's, whose rows are not trained yet
  std::vector<AlignmentHead> alignment_heads;  // if none are stored, they are found on first use
};

// A model without its weights: quick to open.
struct ModelDescription {
  std::filesystem::path folder;
  ModelInfo info;
  tokenizer::TokenizerPair tokenizers;
  // A checkpoint holds only the tensors that are trained. Its run keeps the others once, under their
  // checksum.
  Tuning tuning;
  std::string frozen_checksum;
  std::shared_ptr<const Shortlist> learnt_shortlist;  // stored only with a trial
  std::optional<ShortlistTrial> shortlist_trial;

  // Null if none is wanted. Unless that is said, the trial decides.
  [[nodiscard]] std::shared_ptr<const Shortlist> shortlist(std::optional<bool> is_wanted = {}) const;
};

std::filesystem::path frozen_weights_path(const std::filesystem::path& checkpoint,
                                          const std::string& checksum);

// The model folder that `--model` means: the path itself, or the `model/` of a run folder.
std::filesystem::path find_model_folder(const std::filesystem::path& path);

// Reads model.json, the tokenizers and the header of the weights, and refuses unless they all agree.
ModelDescription describe_model(const std::filesystem::path& folder);

// A described model whose weights are open, and so stay readable if a training replaces the folder.
class StoredModel {
 public:
  explicit StoredModel(const std::filesystem::path& folder);

  [[nodiscard]] const ModelDescription& description() const { return description_; }

  // One of these may be called, once. Both check the weights' checksum, and merge any adapters.
  void read_weights(const TensorSink& sink);
  [[nodiscard]] std::vector<float> read_weights();  // [TensorTable::buffer_size]
  // Null unless the folder holds its weights so. This checks their checksum too.
  [[nodiscard]] const Int8Weights* int8_weights() const;

 private:
  explicit StoredModel(ModelParts parts);

  ModelDescription description_;
  std::optional<SafetensorsFile> weights_;
  std::optional<SafetensorsFile> frozen_weights_;
  std::optional<Int8Weights> int8_weights_;
  std::string checksum_;
};

struct Model {
  ModelDescription description;
  std::vector<float> weights;  // [TensorTable::buffer_size]

  [[nodiscard]] WeightStream stream() const { return stream_of(description.info.architecture, weights); }
};

// Also reads the weights and checks their checksum.
Model load_model(const std::filesystem::path& folder);

// Writes into an existing folder, which is normally a StagedFolder's.
void write_model(const std::filesystem::path& folder, const ModelInfo& info,
                 const tokenizer::TokenizerPair& tokenizers, std::span<const float> weights);

// The same without the whole in memory. `tensors` are those of the architecture's table, in any types.
void write_model(const std::filesystem::path& folder, const ModelInfo& info,
                 const tokenizer::TokenizerPair& tokenizers, const std::vector<TensorSpec>& tensors,
                 const WeightStream& weights);

// All but the weights, which are in place and have this checksum. `int8_panel_rows` is for Int8Weights.
void write_description(const ModelDescription& model, const std::string& weights_checksum,
                       std::int64_t int8_panel_rows = 0);

// Adds the description's shortlist and trial to its folder, which is sound at every moment.
void store_shortlist(const ModelDescription& model);

}  // namespace verto::model
