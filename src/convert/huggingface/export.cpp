#include "convert/huggingface/export.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/safe_write.h"
#include "common/text.h"
#include "convert/huggingface/exported_weights.h"
#include "convert/huggingface/family_export.h"
#include "convert/huggingface/position_order.h"
#include "model/model_json.h"
#include "model/tags.h"

namespace verto::convert {
namespace huggingface {
namespace {

constexpr double transformers_norm_epsilon = 1e-5;

bool needs_pegasus(const model::ModelInfo& info) {
  return info.architecture.norm == model::NormPlacement::pre;
}

// Transformers has one limit for all sentences, where Verto's follows each source. It is kept near what
// training saw, because a looping hypothesis holds up its whole batch until then, even if it loses.
std::int64_t longest_output(const model::ModelInfo& info) {
  if (info.text.longest_source == 0) return 512;
  const double expected =
      static_cast<double>(info.text.longest_source) * std::max(info.text.length_ratio, 1.0);
  return static_cast<std::int64_t>(std::clamp(3 * expected, 200.0, 16384.0));
}

std::int64_t positions_of(const model::ModelInfo& info) {
  return std::max<std::int64_t>(longest_output(info), 1024);
}

void require_expressible(const model::ModelDescription& model, std::vector<Evidence> obstacles) {
  for (const std::string& key : model::unsupported_features(model.info.architecture))
    obstacles.push_back({"architecture." + key, "is not in Marian or Pegasus"});
  if (model.info.architecture.position_layout == model::PositionLayout::fairseq)
    obstacles.push_back({"architecture.position_layout", "is not in Marian or Pegasus"});
  const double epsilon = model.info.architecture.norm_epsilon;
  if (static_cast<float>(epsilon) != static_cast<float>(transformers_norm_epsilon)) {
    obstacles.push_back(
        {"architecture.norm_epsilon",
         fmt::format("is {}, but Marian and Pegasus always use {}", epsilon, transformers_norm_epsilon)});
  }
  for (const auto& tag : model.info.tags) {
    if ((tag.first + '<').find("<<") != std::string::npos)
      obstacles.push_back(
          {"tags", fmt::format("MarianTokenizer would cut the tag {} short", quote(tag.first))});
  }
  if (obstacles.empty()) return;
  Diagnostic refusal = Diagnostic::error("cannot-export", "no class of Transformers can express this model")
                           .fixed_by("translate with Verto, or export to ctranslate2");
  for (const Evidence& obstacle : obstacles)
    refusal =
        refusal.at(fmt::format("{} {}", (model.folder / model::model_json_name).string(), obstacle.origin),
                   obstacle.fact);
  throw Error(refusal);
}

// What importing needs to give the model back. Transformers keeps the section when it saves the model again.
Json own_facts(const model::ModelDescription& model, const ExportedIds& ids) {
  model::ModelInfo info = model.info;
  info.text.typical_source_ids = ids.source_rows_of(info.text.typical_source_ids);
  info.text.typical_target_ids = ids.source_rows_of(info.text.typical_target_ids);
  Json facts = model::model_info_to_json(info);
  facts["source_tokenizer"] = model.tokenizers.source.identity();
  facts["target_tokenizer"] = model.tokenizers.target.identity();
  return facts;
}

Json marker_settings(const ExportedIds& ids) {
  return {{"decoder_start_token_id", ids.start},
          {"pad_token_id", ids.start},
          {"eos_token_id", ids.end},
          {"forced_eos_token_id", ids.end}};
}

Json model_config(const model::ModelDescription& model, const ExportedIds& ids,
                  const EmbeddingLayout& layout) {
  const model::Architecture& architecture = model.info.architecture;
  const bool is_pegasus = needs_pegasus(model.info);
  Json config = sizes_config(*find_family(is_pegasus ? "pegasus" : "marian"), architecture);
  config.update({{"vocab_size", ids.source.size()},
                 {"max_position_embeddings", positions_of(model.info)},
                 {"scale_embedding", layout.scales_embeddings},
                 {"tie_word_embeddings", layout.ties_output}});
  if (!is_pegasus) {
    config["decoder_vocab_size"] = ids.target.size();
    config["share_encoder_decoder_embeddings"] = layout.shares_embeddings;
  }
  config.update(marker_settings(ids));
  config["verto"] = own_facts(model, ids);
  return config;
}

// Banned ids count for nothing in the softmax, hence the renormalizing. Those that search leaves out do
// count.
Json generation_config(const model::ModelDescription& model, const ExportedIds& ids) {
  const model::ModelInfo& info = model.info;
  const TokenIds never_written = model::never_written_ids(model);
  std::set<TokenId> suppressed(never_written.begin(), never_written.end());
  for (TokenId row = 0; row < std::ssize(ids.target); ++row) {
    if (!ids.target[row].id && ids.target[row].piece) suppressed.insert(row);
  }
  Json config = marker_settings(ids);
  config["max_length"] = longest_output(info);
  config["num_beams"] = info.search.beam;
  if (info.search.beam > 1) config["length_penalty"] = info.search.length_penalty;  // or Transformers objects
  config["begin_suppress_tokens"] = Json::array({ids.end});
  for (const TokenId id : info.architecture.banned_ids) {
    config["bad_words_ids"].push_back(Json::array({id}));
    config["renormalize_logits"] = true;
    suppressed.erase(id);
  }
  if (!suppressed.empty()) config["suppress_tokens"] = suppressed;
  return config;
}

// With one vocabulary, MarianTokenizer decodes with source.spm, which must then read bytes as target.spm
// does.
bool has_separate_vocabularies(const tokenizer::TokenizerPair& tokenizers, const ExportedIds& ids) {
  return ids.source != ids.target ||
         tokenizers.source.has_byte_fallback() != tokenizers.target.has_byte_fallback();
}

Json tokenizer_config(const model::ModelDescription& model, const ExportedIds& ids) {
  const auto language = [](const std::string& code) { return code.empty() ? Json() : Json(code); };
  return {{"tokenizer_class", "MarianTokenizer"},
          {"source_lang", language(model.info.source_language)},
          {"target_lang", language(model.info.target_language)},
          {"separate_vocabs", has_separate_vocabularies(model.tokenizers, ids)},
          {"unk_token", ids.target[ids.unknown].piece.value()},
          {"eos_token", ids.target[ids.end].piece.value()},
          {"pad_token", ids.target[ids.start].piece.value()},
          {"model_max_length", positions_of(model.info)},
          {"split_special_tokens", true},  // so that text never becomes a marker
          {"clean_up_tokenization_spaces", false}};
}

// Line by line, since a Json takes quadratic time over so many keys.
std::string vocabulary_text(const std::vector<ExportedRow>& rows) {
  std::vector<std::string> lines;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (const auto& piece = rows[row].piece) lines.push_back(fmt::format("  {}: {}", dump_json(*piece), row));
  }
  return fmt::format("{{\n{}\n}}\n", fmt::join(lines, ",\n"));
}

std::string usage_in_python(const model::ModelInfo& info, const EmbeddingLayout& layout,
                            const std::filesystem::path& destination) {
  const bool is_pegasus = needs_pegasus(info);
  return fmt::format(
      R"(It is a {0} model{1}. In Python:
  from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
  tokenizer = AutoTokenizer.from_pretrained({2})
  model = AutoModelForSeq2SeqLM.from_pretrained({2})
  output = model.generate(**tokenizer([{3}], return_tensors="pt", padding=True))
  print(tokenizer.batch_decode(output, skip_special_tokens=True)))",
      is_pegasus ? "Pegasus" : "Marian",
      is_pegasus && !layout.shares_embeddings ? " with untied embeddings, which needs Transformers 5" : "",
      dump_json(destination.string()),
      dump_json((info.tags.empty() || !info.needs_tag ? "" : ">>" + info.tags.begin()->first + "<< ") +
                "A sentence."));
}

}  // namespace
}  // namespace huggingface

std::string export_huggingface(const std::filesystem::path& folder, model::Model model,
                               const std::filesystem::path& destination) {
  using namespace huggingface;
  if (const Family* family = find_family(model.description.info.family);
      family != nullptr && !family->has_marian_tokenizer())
    return export_family(folder, *family, model, destination);
  const model::ModelDescription& description = model.description;
  const ExportedIds ids(model);
  require_expressible(description, ids.obstacles);
  put_positions_in_halves(model);
  const EmbeddingLayout layout =
      write_exported_weights(folder / "model.safetensors", model, ids, positions_of(description.info));

  const auto write_json = [&](const char* name, const Json& value) {
    write_file(folder / name, dump_json(value, 2) + '\n');
  };
  write_json("config.json", model_config(description, ids, layout));
  write_json("generation_config.json", generation_config(description, ids));
  write_json("tokenizer_config.json", tokenizer_config(description, ids));
  write_file(folder / "source.spm", description.tokenizers.source.model_bytes());
  write_file(folder / "target.spm", description.tokenizers.target.model_bytes());
  write_file(folder / "vocab.json", vocabulary_text(ids.source));
  if (has_separate_vocabularies(description.tokenizers, ids))
    write_file(folder / "target_vocab.json", vocabulary_text(ids.target));
  return usage_in_python(description.info, layout, destination);
}

}  // namespace verto::convert
