#include "translate/source_ids.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <stdexcept>
#include <string>

#include "base/text.h"
#include "corpus/sentence.h"

namespace verto {
namespace {

std::string plain_spelling(std::string_view sentence) {
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(sentence);
  // Every space is one UTF-16 unit.
  for (std::int32_t unit = 0; unit < text.length(); ++unit) {
    if (u_charType(text[unit]) == U_SPACE_SEPARATOR) text.setCharAt(unit, u' ');
  }
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* composer = icu::Normalizer2::getNFCInstance(status))
    text = composer->normalize(text, status);
  if (U_FAILURE(status) != 0)
    throw std::runtime_error(std::string("cannot compose accents: ") + u_errorName(status));
  std::string plain;
  text.toUTF8String(plain);
  return plain;
}

}  // namespace

TokenIds encode_source(const Tokenizer& tokenizer, std::string_view sentence) {
  sentence = trim_sentence(sentence);
  TokenIds ids = tokenizer.encode(sentence);
  if (is_ascii(sentence)) return ids;
  if (const std::string plain = plain_spelling(sentence); plain != sentence) {
    TokenIds plain_ids = tokenizer.encode(plain);
    if (!plain_ids.empty() && plain_ids.size() < ids.size()) return plain_ids;
  }
  return ids;
}

}  // namespace verto
