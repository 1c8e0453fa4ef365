#include "model/model_agreement.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/hash.h"
#include "model/disagreement.h"
#include "model/stored_weights.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::model {
namespace {

constexpr std::string_view one_model_advice = "take all the files of the folder from one model";

// The source's or the target's share of a model.
struct ModelSide {
  std::string name;
  const std::optional<tokenizer::Tokenizer>& tokenizer;
  const ListedTokenizer& listed;
  std::filesystem::path file;
  std::int64_t stated_vocab = 0;
  std::int64_t stored_vocab = 0;
  std::string embedding;  // its name and shape in the weights
};

std::string field_origin(const ModelParts& parts, std::string_view key) {
  return fmt::format("{} {}", (parts.folder / model_json_name).string(), key);
}

std::string weights_origin(const ModelParts& parts) {
  return (parts.folder / weights_name).string();
}

std::vector<StoredTensor> all_tensors(const ModelParts& parts) {
  std::vector<StoredTensor> tensors = parts.weights->tensors();
  if (parts.frozen_weights) std::ranges::copy(parts.frozen_weights->tensors(), std::back_inserter(tensors));
  return tensors;
}

void check_weights(const ModelParts& parts, const Architecture& stored, Findings& findings) {
  for (const Disagreement& cause : compare_architectures(stored, parts.json.info.architecture)) {
    if (cause.is_vocabulary()) continue;
    findings.add(Diagnostic::error("model-mismatch",
                                   fmt::format("the weights and model.json disagree on {}", cause.key))
                     .at(weights_origin(parts), cause.fact)
                     .at(field_origin(parts, "architecture." + cause.key), "is " + cause.expected)
                     .fixed_by(fmt::format("if model.json was edited, set {} back to {}; otherwise {}",
                                           cause.key, cause.found, one_model_advice)));
  }
  Diagnostic odd =
      Diagnostic::error("model-mismatch", "the weights do not hold the tensors that the model needs");
  for (std::string& fact : describe_odd_tensors(all_tensors(parts), TensorTable(stored, parts.json.tuning))) {
    odd.evidence.push_back({weights_origin(parts), std::move(fact)});
  }
  if (!odd.evidence.empty()) findings.add(odd.fixed_by(std::string(one_model_advice)));
}

Diagnostic other_vocabulary(const ModelParts& parts, const ModelSide& side) {
  const std::string key = side.name + "_vocab";
  Diagnostic problem = Diagnostic::error(
      "vocab-mismatch",
      fmt::format("the files of the model disagree on the size of the {} vocabulary", side.name));
  if (parts.weights) problem = problem.at(weights_origin(parts), side.embedding);
  problem = problem.at(field_origin(parts, "architecture." + key), fmt::format("is {}", side.stated_vocab));
  if (side.tokenizer)
    problem = problem.at(side.file.string(), fmt::format("has {} pieces", side.tokenizer->size()));
  if (side.stated_vocab == side.stored_vocab) {
    return problem.fixed_by(
        fmt::format("restore the {} that these weights were trained with", side.file.filename().string()));
  }
  if (side.tokenizer && side.tokenizer->size() == side.stored_vocab) {
    return problem.fixed_by(fmt::format("if model.json was edited, set {} back to {}; otherwise {}", key,
                                        side.stored_vocab, one_model_advice));
  }
  return problem.fixed_by(std::string(one_model_advice));
}

bool sizes_agree(const ModelSide& side) {
  return side.stored_vocab == side.stated_vocab &&
         (!side.tokenizer || side.tokenizer->size() == side.stated_vocab);
}

void check_tokenizer(const ModelParts& parts, const ModelSide& side, Findings& findings) {
  if (!side.tokenizer || side.tokenizer->size() != side.stated_vocab) return;  // its size tells more
  if (side.tokenizer->identity() != side.listed.identity) {
    const std::string entry = parts.json.is_joint ? "joint" : side.name;
    findings.add(Diagnostic::error("tokenizer-mismatch",
                                   "the model was trained with another tokenizer of the same size")
                     .at(side.file.string(), "has the identity " + side.tokenizer->identity())
                     .at(field_origin(parts, fmt::format("tokenizers.{}.identity", entry)),
                         "is " + side.listed.identity)
                     .fixed_by(fmt::format("restore the {} that these weights were trained with",
                                           side.file.filename().string())));
  } else if (!findings.has_errors() && hash_bytes(side.tokenizer->model_bytes()) != side.listed.checksum) {
    findings.add(damaged_file(side.file, "does not match its checksum", model_remedy));
  }
}

// The fields of model.json that are wrong only beside others.
std::vector<Evidence> clashing_fields(const ModelInfo& info, bool vocabularies_agree) {
  const Architecture& architecture = info.architecture;
  std::vector<Evidence> fields;
  for (Evidence& field : impossible_sizes(architecture))
    fields.push_back({"architecture." + field.origin, field.fact});
  if (!vocabularies_agree) return fields;
  const auto check_id = [&](std::string key, std::optional<TokenId> id, std::int64_t vocab) {
    if (id < vocab) return;  // also when there is none
    fields.push_back({std::move(key), fmt::format("holds the id {}, but ids end at {}", *id, vocab - 1)});
  };
  check_id("architecture.source_end", architecture.source_end, architecture.source_vocab);
  check_id("architecture.decoder_start", architecture.decoder_start, architecture.target_vocab);
  check_id("architecture.target_end", architecture.target_end, architecture.target_vocab);
  for (const TokenId id : architecture.banned_ids)
    check_id("architecture.banned_ids", id, architecture.target_vocab);
  for (const auto& [name, id] : info.tags) check_id("tags." + name, id, architecture.source_vocab);
  for (const LanguageMark& mark : info.marks) {
    for (const TokenId id : mark.ids.before_source) check_id("language_marks", id, architecture.source_vocab);
    for (const TokenId id : mark.ids.after_source) check_id("language_marks", id, architecture.source_vocab);
    for (const TokenId id : mark.ids.before_target) check_id("language_marks", id, architecture.target_vocab);
  }
  if (std::ranges::count(architecture.banned_ids, architecture.target_end) > 0) {
    fields.push_back({"architecture.banned_ids", "holds target_end, so no translation could end"});
  }
  return fields;
}

}  // namespace

void check_agreement(const ModelParts& parts, Findings& findings) {
  const Architecture& stated = parts.json.info.architecture;
  const Architecture stored = parts.weights ? infer_architecture(all_tensors(parts), stated) : stated;
  if (parts.weights) check_weights(parts, stored, findings);

  const TensorTable table(stored);
  const auto embedding = [&](TensorSlot slot) {
    return fmt::format("{} is {}", table.tensors[slot].name, to_string(table.tensors[slot].shape));
  };
  const tokenizer::TokenizerFileNames files = tokenizer::tokenizer_file_names(parts.json.is_joint);
  const ModelSide source{"source",
                         parts.source,
                         parts.json.source,
                         parts.folder / files.source,
                         stated.source_vocab,
                         stored.source_vocab,
                         embedding(table.encoder.embedding)};
  const ModelSide target{"target",
                         parts.target,
                         parts.json.target,
                         parts.folder / files.target,
                         stated.target_vocab,
                         stored.target_vocab,
                         embedding(table.output)};
  const bool is_one_vocabulary = parts.json.is_joint && stated.source_vocab == stated.target_vocab &&
                                 stored.source_vocab == stored.target_vocab;
  if (!is_one_vocabulary && !sizes_agree(source)) findings.add(other_vocabulary(parts, source));
  if (!sizes_agree(target)) findings.add(other_vocabulary(parts, target));

  std::vector<Evidence> fields = clashing_fields(parts.json.info, sizes_agree(source) && sizes_agree(target));
  if (!fields.empty()) findings.add(invalid_model_json(parts.folder / model_json_name, std::move(fields)));
  check_tokenizer(parts, source, findings);
  check_tokenizer(parts, target, findings);
}

}  // namespace verto::model
