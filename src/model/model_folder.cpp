#include "model/model_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/hash.h"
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
  findings.attempt([&] { parts.weights.emplace(folder / weights_name, model_remedy); });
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
  return parts;
}

ModelDescription description_of(const ModelParts& parts) {
  return {parts.folder, parts.json.info, {parts.source.value(), parts.target.value()}};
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

}  // namespace

StoredModel::StoredModel(const std::filesystem::path& folder) : StoredModel(open_steadily(folder)) {}

StoredModel::StoredModel(ModelParts parts)
    : description_(description_of(parts)),
      weights_(std::move(parts.weights.value())),
      checksum_(parts.json.weights_checksum) {}

void StoredModel::read_weights(const TensorSink& sink) {
  weights_.read(TensorTable(description_.info.architecture), sink, checksum_);
}

std::vector<float> StoredModel::read_weights() {
  const TensorTable table(description_.info.architecture);
  std::vector<float> values(table.buffer_size);
  weights_.read(table, values, checksum_);
  return values;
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
  tokenizer::write_tokenizers(folder, tokenizers);
  const std::string checksum =
      write_safetensors(folder / weights_name, TensorTable(info.architecture), weights);
  write_model_json(folder / model_json_name, {info, std::string(version()), checksum, tokenizers.is_joint(),
                                              listing_of(tokenizers.source), listing_of(tokenizers.target)});
}

}  // namespace verto::model
