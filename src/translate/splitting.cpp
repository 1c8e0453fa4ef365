#include "translate/splitting.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "translate/line_text.h"
#include "translate/piece_kinds.h"
#include "translate/source_ids.h"

namespace verto {
namespace {

std::int32_t first_code_point(std::string_view text) {
  std::size_t position = 0;
  return text.empty() ? -1 : next_code_point(text, position);
}

std::int32_t last_code_point(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && U8_IS_TRAIL(text[--start])) {
  }
  return first_code_point(text.substr(start));
}

// Chinese and Japanese letters and punctuation. Korean is as wide, but has spaces.
bool needs_no_space(std::int32_t character) {
  if (u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE) != U_HST_NOT_APPLICABLE) return false;
  const std::int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return (width == U_EA_WIDE || width == U_EA_FULLWIDTH) &&
         (u_isalpha(character) != 0 || u_ispunct(character) != 0);
}

void require_icu_success(UErrorCode status) {
  if (U_FAILURE(status) != 0)
    throw std::runtime_error(std::string("cannot find sentence ends: ") + u_errorName(status));
}

}  // namespace

class LineSplitter::Sentences {
 public:
  explicit Sentences(const std::string& language) {
    // Only the language's own letters count: "pt" of "pt-BR".
    const std::string code = language.substr(
        0, std::min<std::size_t>(
               language.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"), 8));
    UErrorCode status = U_ZERO_ERROR;
    // Where no language is named, English abbreviations are the likeliest and harm no other language.
    breaks_.adoptInstead(ubrk_open(UBRK_SENTENCE, ((code.empty() ? "en" : code) + "@ss=standard").c_str(),
                                   nullptr, 0, &status));
    require_icu_success(status);
  }

  std::vector<std::string_view> of(std::string_view line) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer text(utext_openUTF8(nullptr, line.data(), std::ssize(line), &status));
    ubrk_setUText(breaks_.getAlias(), text.getAlias(), &status);
    require_icu_success(status);
    std::vector<std::string_view> sentences;
    std::int32_t start = ubrk_first(breaks_.getAlias());
    for (std::int32_t end = 0; (end = ubrk_next(breaks_.getAlias())) != UBRK_DONE; start = end) {
      sentences.push_back(line.substr(start, end - start));
    }
    return sentences;
  }

 private:
  icu::LocalUBreakIteratorPointer breaks_;
};

LineSplitter::LineSplitter(const Tokenizer& tokenizer, LengthLimits limits, std::string language, Split split)
    : tokenizer_(tokenizer), limits_(limits), language_(std::move(language)), split_(split) {}

LineSplitter::~LineSplitter() = default;

std::vector<TokenIds> LineSplitter::parts_of(std::string_view line) {
  if (is_blank(line)) return {};
  TokenIds whole = encode_source(tokenizer_, line);
  const bool fits = std::ssize(whole) <= limits_.trained();
  if (split_ == Split::never || (split_ == Split::automatic && fits)) return {std::move(whole)};

  if (!sentences_) sentences_ = std::make_unique<Sentences>(language_);
  std::vector<TokenIds> parts;
  for (const std::string_view sentence : sentences_->of(line)) {
    add_sentence(encode_source(tokenizer_, sentence), parts);
  }
  std::erase_if(parts, [&](const TokenIds& part) { return !has_visible_text(tokenizer_.decode(part)); });
  if (parts.empty()) {
    whole.resize(std::min(std::ssize(whole), limits_.trained()));
    parts.push_back(std::move(whole));
  }
  return parts;
}

void LineSplitter::add_sentence(const TokenIds& sentence, std::vector<TokenIds>& parts) const {
  const std::int64_t size = std::ssize(sentence);
  const std::int64_t most = size <= limits_.sentence() ? size : limits_.trained();
  std::int64_t start = 0;
  while (size - start > most) {
    // The latest of the best places, such that neither this part nor the rest is a mere scrap.
    const std::int64_t least = (most + 1) / 2;
    std::int64_t end = std::min(start + most, size - least);
    for (std::int64_t place = end - 1; place >= start + least; --place) {
      if (cut_quality(sentence[place - 1], sentence[place]) > cut_quality(sentence[end - 1], sentence[end])) {
        end = place;
      }
    }
    // A character spelled in bytes stays whole, even if the part grows by the three that may remain.
    for (int byte = 0; byte < 3 && end < size && is_continuation_piece(tokenizer_.piece(sentence[end]));
         ++byte)
      ++end;
    parts.emplace_back(sentence.begin() + start, sentence.begin() + end);
    start = end;
  }
  parts.emplace_back(sentence.begin() + start, sentence.end());
}

// Higher is better. ICU ends no sentence before a small letter, so lower-cased text is cut here, at full
// stops.
int LineSplitter::cut_quality(TokenId before, TokenId after) const {
  const std::int32_t last = last_code_point(tokenizer_.decode({&before, 1}));
  if (!tokenizer_.piece(after).starts_with(word_start_mark) && !needs_no_space(last)) return 0;
  if (u_hasBinaryProperty(last, UCHAR_S_TERM) != 0) return 3;
  return u_hasBinaryProperty(last, UCHAR_TERMINAL_PUNCTUATION) != 0 ? 2 : 1;
}

void append_part(std::string& line, std::string_view part) {
  if (!line.empty() && !needs_no_space(last_code_point(line)) && !needs_no_space(first_code_point(part))) {
    line += ' ';
  }
  line += part;
}

}  // namespace verto
