#include "convert/huggingface/family_export.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/safe_write.h"
#include "convert/huggingface/exported_tokenizer.h"
#include "convert/huggingface/tensor_list.h"
#include "model/disagreement.h"
#include "model/model_json.h"
#include "model/tags.h"
#include "tokenizer/vocabulary.h"

namespace verto::convert::huggingface {

namespace {

// model.json can be edited, and fine-tuning can bring two tokenizers.
void require_family_can_express(const Family& family, const model::ModelDescription& model) {
  const model::Architecture& architecture = model.info.architecture;
  model::Architecture expressible = family.fixed;
  const auto keep = [&](auto... fields) { ((expressible.*fields = architecture.*fields), ...); };
  using A = model::Architecture;
  for (const SizeKey& size : family.size_keys()) keep(size.field);
  keep(&A::source_vocab, &A::target_vocab, &A::activation, &A::tie_embeddings, &A::source_end, &A::target_end,
       &A::banned_ids);
  if (family.is_t5()) keep(&A::norm_epsilon, &A::gated, &A::output_scale);
  if (!family.is_t5() && architecture.embedding_scale != 1)
    expressible.embedding_scale = std::sqrt(static_cast<double>(architecture.width));
  expressible.decoder_start = architecture.decoder_start.value_or(0);

  const std::string file = (model.folder / model::model_json_name).string();
  Diagnostic refusal =
      Diagnostic::error("cannot-export", fmt::format("{} cannot express this model", family.model_class))
          .fixed_by("translate with Verto, or export to ctranslate2");
  for (const model::Disagreement& field : model::compare_architectures(architecture, expressible))
    refusal = refusal.at(fmt::format("{} architecture.{}", file, field.key), "is " + field.found);
  if (!model.tokenizers.is_joint()) refusal = refusal.at(file + " tokenizers", "are one for each language");
  if (!refusal.evidence.empty()) throw Error(refusal);
}

// T5 scales its output exactly if it is tied, so any other scale is folded into an output layer of its own.
bool is_written_tied(const Family& family, const model::Architecture& architecture) {
  const double scale = family.type == "t5" ? 1 / std::sqrt(static_cast<double>(architecture.width)) : 1;
  return architecture.tie_embeddings == model::Tying::all && architecture.output_scale == scale;
}

void write_family_weights(const std::filesystem::path& path, const Family& family,
                          const model::Model& model) {
  const model::Architecture& architecture = model.description.info.architecture;
  const model::TensorTable table(architecture);
  const model::TensorValues values = model::tensor_values(table, model.weights);
  const Shape& shape = table.tensors[table.output].shape;
  const std::string prefix = family.lineage->prefix;
  TensorList tensors;
  tensors.add(prefix + shared_name, shape, values[table.encoder.embedding]);
  std::vector<float> output;
  if (!is_written_tied(family, architecture)) {
    std::ranges::transform(values[table.output], std::back_inserter(output), [&](float value) {
      return static_cast<float>(value * architecture.output_scale);
    });
    tensors.add(output_name, shape, output);
    tensors.add(prefix + encoder_name, shape, values[table.encoder.embedding]);
    tensors.add(prefix + decoder_name, shape, values[table.decoder.embedding]);
  }
  if (table.output_bias)
    tensors.add(bias_name, {{"batch", 1}, shape.axes().front()}, values[*table.output_bias]);
  tensors.add_layers(*family.lineage, model);
  tensors.write(path);
}

std::string prompt_text(const tokenizer::Tokenizer& tokenizer, const TokenIds& ids) {
  std::string text;
  for (const TokenId id : ids) text += tokenizer.piece(id);
  for (std::size_t at = 0; (at = text.find(tokenizer::space_mark)) != std::string::npos;)
    text.replace(at, tokenizer::space_mark.size(), at == 0 ? "" : " ");
  return text.empty() ? text : text + ' ';
}

Json family_markers(const model::ModelDescription& model) {
  const model::Architecture& architecture = model.info.architecture;
  const tokenizer::Tokenizer& tokenizer = model.tokenizers.target;
  return {{"decoder_start_token_id", *architecture.decoder_start},
          {"eos_token_id", architecture.target_end},
          {"pad_token_id", padding_id(tokenizer)}};
}

Json family_config(const Family& family, const model::ModelDescription& model) {
  const model::Architecture& architecture = model.info.architecture;
  Json config = sizes_config(family, architecture);
  config["tie_word_embeddings"] = is_written_tied(family, architecture);
  config.update(family_markers(model));
  for (const model::LanguageMark& mark : model.info.marks) {
    if (mark.source_language.empty() || mark.target_language.empty()) continue;
    config["task_specific_params"]
          [fmt::format("translation_{}_to_{}", mark.source_language, mark.target_language)]["prefix"] =
              prompt_text(model.tokenizers.source, mark.ids.before_source);
  }
  // What importing needs to give the model back.
  config["verto"] = model::model_info_to_json(model.info);
  config["verto"]["source_tokenizer"] = config["verto"]["target_tokenizer"] =
      model.tokenizers.source.identity();
  return config;
}

Json family_generation(const model::ModelDescription& model, const model::SequenceTemplate& example) {
  const model::ModelInfo& info = model.info;
  Json config = family_markers(model);
  config["max_length"] = std::min<std::int64_t>(
      512, info.architecture.learned_positions > 0 ? info.architecture.learned_positions : 512);
  config["num_beams"] = info.search.beam;
  if (info.search.beam > 1) config["length_penalty"] = info.search.length_penalty;
  const bool has_own_target = !info.target_language.empty() || info.marks.size() == 1;
  if (has_own_target && !example.before_target.empty())
    config["forced_bos_token_id"] = example.before_target.front();
  for (const TokenId id : info.architecture.banned_ids) config["bad_words_ids"].push_back(Json::array({id}));
  // Suppressing a language's code would overrule forcing it.
  if (const TokenIds ids = model::never_written_ids(model); !ids.empty()) config["suppress_tokens"] = ids;
  return config;
}

}  // namespace

Json sizes_config(const Family& family, const model::Architecture& architecture) {
  Json config{{"model_type", family.type},
              {"architectures", Json::array({family.model_class})},
              {"is_encoder_decoder", true},
              {"vocab_size", architecture.source_vocab}};
  for (const SizeKey& size : family.size_keys()) config[size.key] = architecture.*size.field;
  const std::string activation = name_of(architecture.activation, activation_names());
  if (family.is_t5()) {
    const bool is_usual = architecture.gated && architecture.activation == model::Activation::gelu_tanh;
    config.update(
        {{"feed_forward_proj", is_usual ? "gated-gelu" : (architecture.gated ? "gated-" : "") + activation},
         {"dense_act_fn", activation},
         {"layer_norm_epsilon", architecture.norm_epsilon}});
  } else {
    config.update({{"decoder_attention_heads", architecture.heads},
                   {"decoder_ffn_dim", architecture.feed_forward},
                   {"activation_function", activation},
                   {"scale_embedding", architecture.embedding_scale != 1}});
  }
  return config;
}

std::string export_family(const std::filesystem::path& folder, const Family& family,
                          const model::Model& model, const std::filesystem::path& destination) {
  const model::ModelDescription& description = model.description;
  const tokenizer::Tokenizer& tokenizer = description.tokenizers.source;
  require_family_can_express(family, description);
  const model::SequenceTemplate example =
      model::template_for(description.info, model::example_direction(description.info), "");
  write_family_weights(folder / "model.safetensors", family, model);
  write_file(folder / "config.json", dump_json(family_config(family, description), 2) + '\n');
  write_file(folder / "generation_config.json", dump_json(family_generation(description, example), 2) + '\n');

  // The tokenizer adds a language's code, or BART's start. A prompt or a tag is part of the text.
  const std::size_t added =
      family.is_t5() || description.info.marks.empty() || !example.after_source.empty() ? 0 : 1;
  const std::string source_language =
      write_family_tokenizer(folder, family, description,
                             {TokenIds(example.before_source.begin(),
                                       example.before_source.begin() + static_cast<std::ptrdiff_t>(added)),
                              example.after_source});
  const std::string opening =
      prompt_text(tokenizer, TokenIds(example.before_source.begin() + static_cast<std::ptrdiff_t>(added),
                                      example.before_source.end()));
  const bool has_codes = !source_language.empty();
  return fmt::format(
      R"(It is for {0}. In Python:
  from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
  tokenizer = AutoTokenizer.from_pretrained({1}{2})
  model = AutoModelForSeq2SeqLM.from_pretrained({1})
  output = model.generate(**tokenizer([{3}], return_tensors="pt", padding=True){4})
  print(tokenizer.batch_decode(output, skip_special_tokens=True)))",
      family.model_class, dump_json(destination.string()),
      has_codes ? ", src_lang=" + dump_json(source_language) : "", dump_json(opening + "A sentence."),
      has_codes ? fmt::format(", forced_bos_token_id=tokenizer.convert_tokens_to_ids({})",
                              dump_json(tokenizer.piece(example.before_target.front())))
                : "");
}

}  // namespace verto::convert::huggingface
