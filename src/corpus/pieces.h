#pragma once

#include <string>
#include <string_view>

namespace verto {

// The signs that text has already been split into pieces.
enum class PieceMarks {
  none,
  sentencepiece,  // "▁He llo ▁world"
  bpe,            // "He@@ llo world"
};

// What one line looks like. Raw text has the odd such line too, so judge a file by their share.
PieceMarks piece_marks(std::string_view line);

// Raw text from pieces with spaces between them. Byte pieces such as <0xC3> become their bytes.
std::string join_pieces(std::string_view line, PieceMarks marks);

}  // namespace verto
