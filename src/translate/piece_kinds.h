#pragma once

#include <string_view>

namespace verto::translate {

inline constexpr std::string_view word_start_mark = "▁";

// As in "<0xC3>".
inline bool is_byte_piece(std::string_view piece) {
  return piece.size() == 6 && piece.starts_with("<0x") && piece.ends_with('>');
}

// A byte from 0x80 to 0xBF, which continues a character.
inline bool is_continuation_piece(std::string_view piece) {
  return is_byte_piece(piece) && piece[3] >= '8' && piece[3] <= 'B';
}

}  // namespace verto::translate
