#include "model/model_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include "common/hash.h"
#include "common/run_folder.h"
#include "common/safe_write.h"
#include "model/model_agreement.h"
#include "model/tags.h"
#include "tokenizer/tokenizer_files.h"
#include "verto/version.h"

namespace verto::model {
namespace {

ModelParts open_parts(const std::filesystem::path& folder) {
  ModelParts parts{folder, read_model_json(folder / model_json_name)};
  const tokenizer::TokenizerFileNames files = tokenizer::tokenizer_file_names(parts.json.is_joint);
  Findings findings;
  const Architecture& architecture = parts.json.info.architecture;
  findings.attempt([&] {
    if (parts.json.int8_panel_rows > 0) {
      parts.int8_weights.emplace(folder / int8_weights_name, architecture, parts.json.int8_panel_rows);
    } else {
      parts.weights.emplace(folder / weights_name, model_remedy);
    }
  });
  if (const std::string& checksum = parts.json.frozen_checksum; !checksum.empty()) {
    const std::filesystem::path file = frozen_weights_path(folder, checksum);
    findings.attempt([&] {
      constexpr std::string_view remedy =
          "a checkpoint with frozen weights needs its run's frozen/ folder: restore that; for a model that "
          "stands alone, use the run's model/, or verto average CHECKPOINT -o DIR";
      if (!is_file(file)) throw Error(damaged_file(file, "is missing", remedy));
      parts.frozen_weights.emplace(file, remedy);
    });
  }
  const auto load = [&](const std::string& file, const ListedTokenizer& listed) {
    const tokenizer::Tokenizer tokenizer = tokenizer::Tokenizer::load(folder / file, listed.id_table);
    return tokenizer.with_normalization(listed.normalization.value_or(tokenizer.normalization()));
  };
  findings.attempt([&] { parts.source = load(files.source, parts.json.source); });
  findings.attempt(
      [&] { parts.target = parts.json.is_joint ? parts.source : load(files.target, parts.json.target); });
  if (parts.source && parts.target) {
    const tokenizer::TokenizerPair tagged = with_tag_ids({*parts.source, *parts.target}, parts.json.info);
    parts.source = tagged.source;
    parts.target = tagged.target;
  }
  check_agreement(parts, findings);
  findings.throw_if_errors();
  if (const std::string& checksum = parts.json.shortlist_checksum; !checksum.empty())
    parts.shortlist =
        std::make_shared<const Shortlist>(read_shortlist(folder / shortlist_name, checksum, architecture));
  return parts;
}

ModelDescription description_of(const ModelParts& parts) {
  return {parts.folder,
          parts.json.info,
          {parts.source.value(), parts.target.value()},
          parts.json.tuning,
          parts.json.frozen_checksum,
          parts.shortlist,
          parts.json.shortlist_trial};
}

bool has_been_replaced(const std::filesystem::path& folder, const Descriptor& held) {
  struct stat before{};
  struct stat now{};
  if (::stat(folder.c_str(), &now) != 0) return false;
  return !held || ::fstat(held.get(), &before) != 0 || before.st_ino != now.st_ino ||
         before.st_dev != now.st_dev;
}

// A running training exchanges model/ for a better one and removes the old. The parts, or a refusal, count
// only if the folder stayed the same throughout; holding it open keeps its inode number from being given to a
// successor.
ModelParts open_steadily(const std::filesystem::path& folder) {
  constexpr int most_attempts = 100;
  for (int attempt = 1;; ++attempt) {
    const Descriptor held(::open(folder.c_str(), O_PATH | O_CLOEXEC));
    const auto counts = [&] { return attempt == most_attempts || !has_been_replaced(folder, held); };
    try {
      ModelParts parts = open_parts(folder);
      if (counts()) return parts;
    } catch (const Error&) {
      if (counts()) throw;
    }
  }
}

ListedTokenizer listing_of(const tokenizer::Tokenizer& tokenizer) {
  return {tokenizer.identity(), hash_bytes(tokenizer.model_bytes()), tokenizer.id_table(),
          tokenizer.normalization()};
}

void write_json_with_shortlist(const ModelDescription& model, ModelJson json) {
  json.shortlist_trial = model.shortlist_trial;
  if (model.learnt_shortlist) {
    const std::string bytes = shortlist_bytes(*model.learnt_shortlist);
    write_file(model.folder / shortlist_name, bytes);
    json.shortlist_checksum = hash_bytes(bytes);
  }
  write_model_json(model.folder / model_json_name, json);
}

}  // namespace

std::shared_ptr<const Shortlist> ModelDescription::shortlist(std::optional<bool> is_wanted) const {
  if (!is_wanted.value_or(shortlist_trial && shortlist_trial->is_default)) return nullptr;
  return learnt_shortlist
             ? learnt_shortlist
             : std::make_shared<const Shortlist>(copying_shortlist(tokenizers, info.architecture));
}

StoredModel::StoredModel(const std::filesystem::path& folder) : StoredModel(open_steadily(folder)) {}

StoredModel::StoredModel(ModelParts parts)
    : description_(description_of(parts)),
      weights_(std::move(parts.weights)),
      frozen_weights_(std::move(parts.frozen_weights)),
      int8_weights_(std::move(parts.int8_weights)),
      checksum_(parts.json.weights_checksum) {}

const Int8Weights* StoredModel::int8_weights() const {
  if (!int8_weights_) return nullptr;
  int8_weights_->require_checksum(checksum_);
  return &*int8_weights_;
}

void StoredModel::read_weights(const TensorSink& sink) {
  if (!weights_) return int8_weights()->read(sink);
  const TensorTable table(description_.info.architecture, description_.tuning);
  std::vector<float> updates(description_.tuning.lora_rank > 0 ? table.trained_size : 0);
  const auto take_trained = [&](TensorSlot slot, std::size_t first, std::span<const float> values) {
    if (slot < table.own_tensors) {
      sink(slot, first, values);
    } else {
      std::ranges::copy(values, &updates[*table.tensors[slot].trained_offset + first]);
    }
  };
  weights_->read(table, table.slots(/*trained=*/true), take_trained, checksum_);
  if (!frozen_weights_) return;

  const TensorValues update_values = updates.empty() ? TensorValues() : tensor_values(table, {}, updates);
  std::vector<float> merged;
  const auto take_frozen = [&](TensorSlot slot, std::size_t first, std::span<const float> values) {
    merged.assign(values.begin(), values.end());
    merge_update(table, update_values, slot, first, merged);
    sink(slot, first, merged);
  };
  frozen_weights_->read(table, table.slots(/*trained=*/false), take_frozen, description_.frozen_checksum);
}

std::vector<float> StoredModel::read_weights() {
  const TensorTable table(description_.info.architecture);
  std::vector<float> weights(table.buffer_size);
  read_weights([&](TensorSlot slot, std::size_t first, std::span<const float> values) {
    std::ranges::copy(values, &weights[table.tensors[slot].offset + first]);
  });
  return weights;
}

std::filesystem::path frozen_weights_path(const std::filesystem::path& checkpoint,
                                          const std::string& checksum) {
  // The checkpoint may be named as ".", or through a link.
  std::error_code unreadable;
  const std::filesystem::path root = std::filesystem::weakly_canonical(checkpoint / "../..", unreadable);
  return RunFolder{root}.frozen() / (checksum + ".safetensors");
}

ModelDescription describe_model(const std::filesystem::path& folder) {
  return StoredModel(folder).description();
}

Model load_model(const std::filesystem::path& folder) {
  StoredModel stored(folder);
  return {stored.description(), stored.read_weights()};
}

void write_model(const std::filesystem::path& folder, const ModelInfo& info,
                 const tokenizer::TokenizerPair& tokenizers, std::span<const float> weights) {
  write_model(folder, info, tokenizers, TensorTable(info.architecture).tensors,
              stream_of(info.architecture, weights));
}

void write_model(const std::filesystem::path& folder, const ModelInfo& info,
                 const tokenizer::TokenizerPair& tokenizers, const std::vector<TensorSpec>& tensors,
                 const WeightStream& weights) {
  write_description({folder, info, tokenizers}, write_safetensors(folder / weights_name, tensors, weights));
}

void write_description(const ModelDescription& model, const std::string& weights_checksum,
                       std::int64_t int8_panel_rows) {
  const tokenizer::TokenizerPair& tokenizers = model.tokenizers;
  tokenizer::write_tokenizers(model.folder, tokenizers);
  write_json_with_shortlist(model,
                            {model.info, std::string(version()), weights_checksum, tokenizers.is_joint(),
                             listing_of(tokenizers.source), listing_of(tokenizers.target), model.tuning,
                             model.frozen_checksum, int8_panel_rows});
}

void store_shortlist(const ModelDescription& model) {
  write_json_with_shortlist(model, read_model_json(model.folder / model_json_name));
}

}  // namespace verto::model
