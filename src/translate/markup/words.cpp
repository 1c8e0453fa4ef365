#include "translate/markup/words.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include "common/sentence.h"
#include "common/text.h"
#include "translate/line_text.h"
#include "translate/piece_kinds.h"

namespace verto::translate {

std::vector<Span> words_in(std::string_view text, std::span<const std::size_t> cuts) {
  std::vector<Span> words;
  bool is_in_word = false;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    const std::int32_t character = next_code_point(text, end);
    if (u_isUWhiteSpace(character) != 0) {
      is_in_word = false;
      continue;
    }
    const bool joins = u_isalnum(character) != 0 && !needs_no_space(character);
    const bool is_attached = !is_significant(character) && !words.empty() && words.back().end == start;
    if ((is_attached || (joins && is_in_word)) && !std::ranges::binary_search(cuts, start)) {
      words.back().end = end;
    } else {
      words.push_back({start, end});
    }
    if (!is_attached) is_in_word = joins;
  }
  return words;
}

std::vector<Span> locate_pieces(std::string_view text, std::span<const TokenId> ids,
                                const tokenizer::Tokenizer& tokenizer) {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  std::vector<Span> places(ids.size());
  std::size_t done = 0;     // of the text
  std::size_t settled = 0;  // of the pieces
  const auto settle = [&](std::size_t count, Span rest) {
    for (; settled < count; ++settled) places[settled] = rest;
  };
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const std::string_view name = tokenizer.piece(ids[index]);
    const std::string decoded =
        is_byte_piece(name)
            ? std::string(1, static_cast<char>(std::stoi(std::string(name.substr(3, 2)), nullptr, 16)))
            : tokenizer.decode(ids.subspan(index, 1));
    const std::string_view piece = trim_sentence(decoded);
    if (piece.find("\uFFFD") != std::string_view::npos) continue;  // part of a character
    // Each piece that was not found may stand for a few characters.
    const std::string_view ahead =
        text.substr(done, piece.size() + std::min<std::size_t>(24 * (index - settled), 2000) + 4);
    const auto found = std::ranges::search(ahead, piece, same_letter);
    if (found.empty()) continue;
    const auto start = static_cast<std::size_t>(found.begin() - text.begin());
    const Span place{start, start + piece.size()};
    settle(index, is_blank(Span{done, start}.of(text)) ? place : Span{done, start});
    settle(index + 1, place);
    done = place.end;
  }
  settle(ids.size(), {done, text.size()});
  return places;
}

}  // namespace verto::translate
