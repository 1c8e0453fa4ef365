#include "metrics/unspaced_text.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include "common/text.h"

namespace verto::metrics {

void UnspacedText::add(std::string_view line) {
  for (std::size_t position = 0; position < line.size();) {
    const std::int32_t character = next_code_point(line, position);
    if (character < 0 || u_isalpha(character) == 0) continue;
    ++letters_;
    const auto script = static_cast<UScriptCode>(u_getIntPropertyValue(character, UCHAR_SCRIPT));
    if (script == USCRIPT_HAN) {
      ++han_;
    } else if (uscript_breaksBetweenLetters(script) != 0) {
      ++other_unspaced_;
    }
  }
}

double UnspacedText::share() const {
  return letters_ == 0 ? 0 : static_cast<double>(han_ + other_unspaced_) / static_cast<double>(letters_);
}

std::optional<BleuTokenizer> UnspacedText::needed_tokenizer() const {
  // One such letter carries as much as several Latin ones, so a third of the letters is most of the text.
  if (share() < 1.0 / 3) return std::nullopt;
  // Japanese has at least as many kana as Han characters, and Chinese next to none.
  return other_unspaced_ * 10 < han_ ? BleuTokenizer::chinese : BleuTokenizer::characters;
}

BleuTokenizer fitting_bleu_tokenizer(std::span<const std::string> references) {
  UnspacedText text;
  for (const std::string& line : references) text.add(line);
  return text.needed_tokenizer().value_or(BleuTokenizer::mteval_13a);
}

}  // namespace verto::metrics
