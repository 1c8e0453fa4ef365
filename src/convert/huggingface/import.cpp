#include "convert/huggingface/import.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "convert/huggingface/imported_weights.h"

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
  // A multilingual model of Marian's writes in any of its languages unless a tag names one.
  if (stated.source_identity.empty()) info.needs_tag = !info.tags.empty();
  info.text.typical_source_ids = ids_of_rows(source, info.text.typical_source_ids);
  info.text.typical_target_ids = ids_of_rows(source, info.text.typical_target_ids);

  model::Architecture& architecture = info.architecture;
  architecture.source_vocab = source.tokenizer.size();
  architecture.target_vocab = target.tokenizer.size();
  architecture.source_end = source.tokenizer.end_id();
  architecture.decoder_start = target.id_of_row(architecture.decoder_start.value());
  architecture.target_end = target.tokenizer.end_id();
  architecture.banned_ids = banned_ids_of(stated, target);
  return info;
}

model::Model import_repository(const Repository& repository, Findings& findings) {
  const StatedModel stated = read_stated_model(repository, findings);
  std::optional<ImportedTokenizers> tokenizers;
  std::optional<WeightFiles> files;
  findings.attempt([&] {
    tokenizers = import_tokenizers(repository, stated);
    require_same_end(repository, stated, tokenizers->target);
  });
  findings.attempt([&] { files.emplace(repository); });
  findings.throw_if_errors();

  model::Model model{{repository.folder(),
                      info_in_own_ids(stated, tokenizers.value()),
                      {tokenizers->source.tokenizer, tokenizers->target.tokenizer}}};
  model::Architecture& architecture = model.description.info.architecture;
  model.weights = import_weights(files.value(), stated, *tokenizers, architecture, findings);
  std::ranges::sort(architecture.banned_ids);
  architecture.banned_ids.erase(std::ranges::unique(architecture.banned_ids).begin(),
                                architecture.banned_ids.end());
  return model;
}

}  // namespace
}  // namespace huggingface

model::Model import_huggingface(const std::filesystem::path& path, Findings& findings) {
  return huggingface::import_repository(huggingface::Repository(path), findings);
}

}  // namespace verto::convert
