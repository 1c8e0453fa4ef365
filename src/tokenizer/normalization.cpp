#include "tokenizer/normalization.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <stdexcept>
#include <utility>

#include "common/sentence.h"
#include "common/text.h"

namespace verto::tokenizer {
namespace {

constexpr std::int32_t first_combining_mark = 0x300;

// Sorting a run of marks takes quadratic time, so runs are cut at the length that Unicode calls stream-safe.
constexpr int longest_run_of_marks = 30;

const icu::Normalizer2& normalizer_for(Normalization form) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form == Normalization::nfc ? icu::Normalizer2::getNFCInstance(status)
                                                                  : icu::Normalizer2::getNFDInstance(status);
  if (normalizer == nullptr)
    throw std::runtime_error(std::string("cannot normalize text: ") + u_errorName(status));
  return *normalizer;
}

std::string with_accents_in(Normalization form, std::string_view text) {
  const icu::Normalizer2& normalizer = normalizer_for(form);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  int marks = 0;
  for (std::size_t end = 0; !text.empty();) {
    const std::int32_t character = next_code_point(text, end);
    marks = character < first_combining_mark || normalizer.hasBoundaryBefore(character) != 0 ? 0 : marks + 1;
    if (end < text.size() && (marks == 0 || marks % longest_run_of_marks != 0)) continue;
    normalizer.normalizeUTF8(0, text.substr(0, end), sink, nullptr, status);
    text.remove_prefix(std::exchange(end, 0));
  }
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  return result;
}

// Whether a joiner after this character changes a word or an emoji, and not merely a ligature.
bool takes_joiner(std::int32_t character) {
  if (character >= 0x80 && u_hasBinaryProperty(character, UCHAR_EMOJI) != 0) return true;
  const std::int32_t script = u_getIntPropertyValue(character, UCHAR_SCRIPT);
  return script != USCRIPT_COMMON && script != USCRIPT_LATIN && script != USCRIPT_GREEK &&
         script != USCRIPT_CYRILLIC;
}

bool is_idle_mark(std::int32_t character, std::int32_t before) {
  if (character == 0x200c || character == 0x200d)  // the non-joiner and the joiner
    return !takes_joiner(before);
  // The zero-width space parts the words of Thai, Khmer, Lao and Burmese.
  if (character == 0x200b) return u_getIntPropertyValue(before, UCHAR_LINE_BREAK) != U_LB_COMPLEX_CONTEXT;
  // The soft hyphen, the byte-order mark, the word joiner and invisible operators, and marks of direction.
  return character == 0x00ad || character == 0xfeff || (character >= 0x2060 && character <= 0x2064) ||
         u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0;
}

// Most lines of Latin script hold nothing that could change.
bool is_plain(std::string_view text, Normalization form) {
  if (is_ascii(text)) return true;
  for (std::size_t position = 0; form == Normalization::nfc && position < text.size();) {
    const std::int32_t character = next_code_point(text, position);
    if (character >= first_combining_mark || character == 0x00a0 || character == 0x00ad) return false;
  }
  return form == Normalization::nfc;
}

}  // namespace

Choices<Normalization> normalization_choices() {
  return {{"nfc", Normalization::nfc}, {"nfd", Normalization::nfd}};
}

std::string_view normalize(std::string_view text, Side side, Normalization form, std::string& storage) {
  if (is_plain(text, form)) return trim_sentence(text);
  std::string kept;
  std::int32_t before = ' ';
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const std::int32_t character = next_code_point(text, position);
    const bool is_special = character >= 0x00a0;
    if (is_special && is_idle_mark(character, before)) continue;
    const bool is_odd_space =
        is_special && side == Side::source && u_charType(character) == U_SPACE_SEPARATOR;
    kept += is_odd_space ? " " : text.substr(start, position - start);
    before = character;
  }
  storage = with_accents_in(form, kept);
  return trim_sentence(storage);
}

bool is_normalized(std::string_view text, Normalization form) {
  UErrorCode status = U_ZERO_ERROR;
  return normalizer_for(form).isNormalizedUTF8(text, status) != 0;
}

std::string composed(std::string_view text) {
  return with_accents_in(Normalization::nfc, text);
}

}  // namespace verto::tokenizer
