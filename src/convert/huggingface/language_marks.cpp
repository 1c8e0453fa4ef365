#include "convert/huggingface/language_marks.h"

#include <fmt/format.h>
#include <algorithm>

#include "common/language.h"
#include "common/sentence.h"
#include "common/text.h"
#include "convert/huggingface/language_codes.h"

namespace verto::convert::huggingface {

std::vector<model::LanguageMark> find_marks(const tokenizer::Tokenizer& tokenizer, Marking marking,
                                            const std::vector<Prompt>& prompts, bool ends_with_language) {
  if (marking == Marking::start)
    return {{.ids = {.before_source = {tokenizer.start_id()}, .before_target = {tokenizer.start_id()}}}};
  std::vector<model::LanguageMark> marks;
  for (TokenId id = 0; id < tokenizer.size(); ++id) {
    const std::optional<std::string> language = language_of_piece(tokenizer.piece(id), marking);
    if (!language) continue;
    if (marking == Marking::codes) {
      marks.push_back({*language, "",
                       ends_with_language ? model::SequenceTemplate{.after_source = {tokenizer.end_id(), id}}
                                          : model::SequenceTemplate{.before_source = {id}}});
      marks.push_back({"", *language, {.before_target = {id}}});
    } else {
      // MADLAD learnt its tags as text, with the space that starts every line.
      const TokenIds as_text = tokenizer.encode(tokenizer.piece(id));
      marks.push_back(
          {"", *language, {.before_source = std::ranges::count(as_text, id) > 0 ? as_text : TokenIds{id}}});
    }
  }
  if (!marks.empty()) return marks;
  for (const Prompt& prompt : prompts)
    marks.push_back({prompt.source_language,
                     prompt.target_language,
                     {.before_source = tokenizer.encode(trim_sentence(prompt.text))}});
  return marks;
}

std::vector<Prompt> prompts_for(const std::string& language, const std::vector<std::string>& others) {
  const std::string name = language_name(language);
  const std::string code = short_language_code(language);
  if (name.empty() || code == "en") {
    throw Error(
        Diagnostic::error("unknown-language", "T5's prompts name a language other than English, in English")
            .at("--add-language", "is " + quote(language))
            .fixed_by("give such a language's code, as in --add-language es"));
  }
  std::vector<Prompt> prompts;
  for (const std::string& other : others) {
    if (other == code) continue;
    prompts.push_back({other, code, fmt::format("translate {} to {}: ", language_name(other), name)});
    prompts.push_back({code, other, fmt::format("translate {} to {}: ", name, language_name(other))});
  }
  return prompts;
}

}  // namespace verto::convert::huggingface
