#include "tokenizer/byte_level.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <algorithm>
#include <array>

#include "common/text.h"
#include "tokenizer/vocabulary.h"

namespace verto::tokenizer {

namespace {

// Bytes that are visible in Latin-1 stand for themselves, and the others take the letters from U+0100 on.
constexpr std::array<std::int32_t, 256> byte_characters = [] {
  std::array<std::int32_t, 256> characters{};
  for (std::int32_t byte = 0, spare = 0x100; byte < 256; ++byte)
    characters[byte] = byte <= ' ' || (byte >= 0x7f && byte <= 0xa0) || byte == 0xad ? spare++ : byte;
  characters[' '] = U'▁';
  return characters;
}();

enum class CharacterClass { space, letter, number, other };

CharacterClass take_class(std::string_view text, std::size_t& position) {
  const std::int32_t character = next_code_point(text, position);
  if (u_isUWhiteSpace(character) != 0) return CharacterClass::space;
  if (u_isalpha(character) != 0) return CharacterClass::letter;
  return (U_GET_GC_MASK(character) & U_GC_N_MASK) != 0 ? CharacterClass::number : CharacterClass::other;
}

// A word is an English contraction, or a run of one class with at most one space before it.
std::size_t first_word_length(std::string_view text) {
  for (const std::string_view contraction : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(contraction)) return contraction.size();
  }
  std::size_t end = text.size() > 1 && text.front() == ' ' ? 1 : 0;
  std::size_t last_start = end;
  const CharacterClass run = take_class(text, end);
  for (std::size_t next = end; next < text.size() && take_class(text, next) == run; end = next)
    last_start = end;
  // The last of several spaces is left for the next word.
  return run == CharacterClass::space && end < text.size() && last_start > 0 ? last_start : end;
}

std::string respelt(std::string_view piece, std::string_view from, std::string_view to) {
  std::string text(piece);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

std::vector<std::string> byte_level_words(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = first_word_length(text);
    icu::UnicodeString word;
    for (const unsigned char byte : text.substr(0, length)) word.append(byte_characters[byte]);
    word.toUTF8String(words.emplace_back());
  }
  return words;
}

std::string from_byte_level(std::string_view spelt) {
  std::string bytes;
  for (std::size_t end = 0; end < spelt.size();) {
    const std::size_t start = end;
    const auto* const found = std::ranges::find(byte_characters, next_code_point(spelt, end));
    if (found == byte_characters.end()) {
      bytes += spelt.substr(start, end - start);
    } else {
      bytes += static_cast<char>(found - byte_characters.begin());
    }
  }
  return bytes;
}

std::string with_gpt2_space(std::string_view piece) {
  return respelt(piece, space_mark, "Ġ");
}

std::string without_gpt2_space(std::string_view piece) {
  return respelt(piece, "Ġ", space_mark);
}

}  // namespace verto::tokenizer
