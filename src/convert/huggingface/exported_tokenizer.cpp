#include "convert/huggingface/exported_tokenizer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/safe_write.h"
#include "convert/huggingface/language_codes.h"
#include "convert/huggingface/tokenizer_json.h"

namespace verto::convert::huggingface {

namespace {

std::string tokenizer_class(const Family& family, const model::ModelDescription& model,
                            const tokenizer::PieceList& list, const std::vector<std::string>& codes) {
  const tokenizer::Tokenizer& tokenizer = model.tokenizers.source;
  if (list.is_byte_level) return "BartTokenizer";
  // Each class builds its own model from the file's pieces, with fixed choices.
  if (tokenizer.has_byte_fallback() || !list.adds_first_space) return "PreTrainedTokenizerFast";
  if (family.is_t5())
    return !list.is_bpe && tokenizer.unknown_id() == 2 && list.collapses_spaces ? "T5Tokenizer"
                                                                                : "PreTrainedTokenizerFast";
  if (codes.empty()) return "PreTrainedTokenizerFast";
  const bool is_unchanged =
      model.info.tags.empty() &&
      std::ranges::all_of(
          std::span(list.pieces).subspan(*tokenizer.id_of(codes.front())),
          [](const tokenizer::Piece& piece) { return piece.kind == tokenizer::PieceKind::control; });
  if (is_unchanged && (codes == m2m_pieces("") || codes == m2m_pieces("wmt21"))) return "M2M100Tokenizer";
  if (list.is_bpe) return "NllbTokenizer";
  const std::vector<std::string> usual = mbart50_pieces();
  const bool has_usual_codes = std::ranges::search(codes, usual).begin() == codes.begin();
  return has_usual_codes && tokenizer.unknown_id() == 3 ? "MBart50Tokenizer" : "PreTrainedTokenizerFast";
}

}  // namespace

TokenId padding_id(const tokenizer::Tokenizer& tokenizer) {
  return tokenizer.id_of("<pad>").value_or(tokenizer.start_id());
}

std::string write_family_tokenizer(const std::filesystem::path& folder, const Family& family,
                                   const model::ModelDescription& model, model::SequenceTemplate markers) {
  const tokenizer::Tokenizer& tokenizer = model.tokenizers.source;
  const tokenizer::PieceList list = tokenizer::list_pieces(tokenizer);
  std::vector<std::string> codes;
  for (const model::LanguageMark& mark : model.info.marks) {
    if (family.marking == Marking::codes && !mark.ids.before_target.empty())
      codes.emplace_back(tokenizer.piece(mark.ids.before_target.front()));
  }
  const std::string class_name = tokenizer_class(family, model, list, codes);
  Json config{{"tokenizer_class", class_name},
              {"eos_token", tokenizer.piece(tokenizer.end_id())},
              {"unk_token", tokenizer.piece(tokenizer.unknown_id())},
              {"pad_token", tokenizer.piece(padding_id(tokenizer))},
              {"model_input_names", {"input_ids", "attention_mask"}},
              {"clean_up_tokenization_spaces", false}};
  if (class_name == "T5Tokenizer") config["extra_ids"] = 0;
  std::string language;
  if (!codes.empty()) {
    language = tokenizer.piece(markers.after_source.empty() ? markers.before_source.front()
                                                            : markers.after_source.back());
    if (class_name == "M2M100Tokenizer") language = *language_of_piece(language, Marking::codes);
    config["src_lang"] = language;
    config["legacy_behaviour"] = !markers.after_source.empty();
    if (class_name == "NllbTokenizer") config["additional_special_tokens"] = codes;
  }

  if (class_name == "M2M100Tokenizer") {
    config["language_codes"] = codes == m2m_pieces("") ? "m2m100" : "wmt21";
    nlohmann::json rows;
    for (TokenId id = 0; id < tokenizer.id_of(codes.front()); ++id)
      rows[std::string(tokenizer.piece(id))] = id;
    write_file(folder / "vocab.json", rows.dump());
    write_file(folder / "sentencepiece.bpe.model", tokenizer.model_bytes());
  } else {
    if (const std::optional<TokenId> end = model.info.architecture.source_end)
      markers.after_source.push_back(*end);
    write_file(folder / "tokenizer.json",
               tokenizer_json_text(list, markers.before_source, markers.after_source));
  }
  write_file(folder / "tokenizer_config.json", dump_json(config, 2) + '\n');
  return language;
}

}  // namespace verto::convert::huggingface
