#include "convert/huggingface/import.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "convert/huggingface/adapter.h"

namespace verto::convert {
namespace huggingface {
namespace {

TokenIds ids_of_rows(const ImportedSide& side, const TokenIds& rows) {
  TokenIds ids;
  for (const TokenId row : rows) {
    if (const auto id = side.id_of_row(row)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

// What search leaves out anyway needs no ban, which would also change the other ids' probabilities.
TokenIds banned_ids_of(const StatedModel& stated, const ImportedSide& target) {
  TokenIds suppressed = ids_of_rows(target, stated.suppressed_ids);
  const TokenIds forbidden = target.tokenizer.forbidden_ids();
  std::erase_if(suppressed, [&](TokenId id) { return std::ranges::binary_search(forbidden, id); });
  for (const auto& tag : target.tags) std::erase(suppressed, tag.second);

  TokenIds banned = ids_of_rows(target, stated.info.architecture.banned_ids);
  banned.insert(banned.end(), suppressed.begin(), suppressed.end());
  banned.insert(banned.end(), target.unnamed.begin(), target.unnamed.end());
  std::erase(banned, target.tokenizer.end_id());
  return banned;
}

void require_same_end(const Repository& repository, const StatedModel& stated, const ImportedSide& target) {
  const TokenId end = target.tokenizer.end_id();
  if (stated.info.architecture.target_end == target.rows[end]) return;
  throw Error(
      Diagnostic::error("vocab-mismatch", "the model and its tokenizer end sentences with different ids")
          .at((repository.folder() / "config.json eos_token_id").string(),
              fmt::format("is {}", stated.info.architecture.target_end))
          .at("the target vocabulary",
              fmt::format("has {} at {}", quote(target.tokenizer.piece(end)), target.rows[end]))
          .fixed_by("take all the files of the folder from one model"));
}

model::ModelInfo info_in_own_ids(const StatedModel& stated, const ImportedTokenizers& tokenizers) {
  const ImportedSide& source = tokenizers.source;
  const ImportedSide& target = tokenizers.target;
  model::ModelInfo info = stated.info;
  if (info.source_language.empty()) info.source_language = tokenizers.source_language;
  if (info.target_language.empty()) info.target_language = tokenizers.target_language;
  info.tags = source.tags;
  info.marks = tokenizers.marks;
  info.added_pieces = tokenizers.added_pieces;
  // A multilingual model of Marian's writes in any of its languages unless a tag names one.
  if (stated.source_identity.empty()) info.needs_tag = !info.tags.empty();
  info.text.typical_source_ids = ids_of_rows(source, info.text.typical_source_ids);
  info.text.typical_target_ids = ids_of_rows(source, info.text.typical_target_ids);

  model::Architecture& architecture = info.architecture;
  architecture.source_vocab = source.tokenizer.size();
  architecture.target_vocab = target.tokenizer.size();
  architecture.source_end =
      tokenizers.marks_end_source ? std::nullopt : std::optional(source.tokenizer.end_id());
  architecture.decoder_start = target.id_of_row(architecture.decoder_start.value());
  architecture.target_end = target.tokenizer.end_id();
  architecture.banned_ids = banned_ids_of(stated, target);
  return info;
}

// An adapter's folder has a tokenizer if the training changed it, and then has resized embeddings too.
void take_adapter(const Repository& adapter, WeightFiles& files, StatedModel& stated) {
  const TensorViews before = files.tensors;
  apply_adapter(adapter, files);
  const auto is_replaced = [&](const char* name) {
    return files.tensors.contains(name) &&
           (!before.contains(name) || before.at(name).bytes.data() != files.tensors.at(name).bytes.data());
  };
  const auto is_resized = [&](const char* name) {
    return is_replaced(name) && files.tensors.at(name).rows() != stated.info.architecture.source_vocab;
  };
  for (const char* resized : {shared_name, encoder_name, decoder_name}) {
    if (!is_resized(resized)) continue;
    for (const char* name : {encoder_name, decoder_name, output_name}) {
      if (!is_replaced(name)) files.tensors[name] = TensorView(files.tensors.at(resized));
    }

    stated.info.architecture.source_vocab = stated.info.architecture.target_vocab =
        std::clamp<std::int64_t>(files.tensors.at(resized).rows(), 1, model::max_vocab);
  }
}

ImportedTokenizers import_tokenizers(const Repository& repository, const StatedModel& stated,
                                     const VocabularyEdits& edits) {
  if (!stated.family->has_marian_tokenizer()) return import_family_tokenizer(repository, stated, edits);
  if (edits.is_empty()) return import_marian_tokenizers(repository, stated);
  throw Error(
      Diagnostic::error("bad-argument", "the vocabulary of a Marian model cannot be changed on import")
          .fixed_by("import it as it is; fine-tuning can then add a tag, or learn a new tokenizer with "
                    "tokenizer.type"));
}

ImportedModel import_repository(const HuggingFaceImport& request, Findings& findings) {
  const Repository repository(request.path);
  const auto adapter = request.adapter.empty()
                           ? std::nullopt
                           : std::optional(Repository(request.adapter, "adapter_config.json"));
  StatedModel stated = read_stated_model(repository, findings);
  std::shared_ptr<WeightFiles> files;
  findings.attempt([&] {
    files = std::make_shared<WeightFiles>(repository);
    name_embeddings(*files, stated, findings);
    if (adapter) take_adapter(*adapter, *files, stated);
  });
  std::optional<ImportedTokenizers> tokenizers;
  findings.attempt([&] {
    const bool adapter_has_tokenizer =
        adapter && (adapter->lists("tokenizer.json") || adapter->lists("vocab.json") ||
                    adapter->lists("spiece.model") || adapter->lists("sentencepiece.bpe.model"));
    tokenizers = import_tokenizers(adapter_has_tokenizer ? *adapter : repository, stated, request.edits);
    require_same_end(repository, stated, tokenizers->target);
  });
  findings.throw_if_errors();

  ImportedModel model{{repository.folder(),
                       info_in_own_ids(stated, tokenizers.value()),
                       {tokenizers->source.tokenizer, tokenizers->target.tokenizer}}};
  model::Architecture& architecture = model.description.info.architecture;
  model.weights = import_weights(std::move(files), stated, *tokenizers, architecture);
  std::ranges::sort(architecture.banned_ids);
  architecture.banned_ids.erase(std::ranges::unique(architecture.banned_ids).begin(),
                                architecture.banned_ids.end());
  return model;
}

}  // namespace
}  // namespace huggingface

ImportedModel import_huggingface(const HuggingFaceImport& request, Findings& findings) {
  return huggingface::import_repository(request, findings);
}

}  // namespace verto::convert
