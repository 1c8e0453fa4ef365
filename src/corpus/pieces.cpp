#include "corpus/pieces.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "corpus/sentence.h"

namespace verto {
namespace {

constexpr std::string_view word_start_mark = "▁";
constexpr std::string_view continuation_mark = "@@";

std::optional<char> byte_of_piece(std::string_view piece) {
  if (piece.size() != 6 || !piece.starts_with("<0x") || !piece.ends_with('>')) return std::nullopt;
  unsigned value = 0;
  if (std::from_chars(&piece[3], &piece[5], value, 16).ptr != &piece[5]) return std::nullopt;
  return static_cast<char>(value);
}

void append_sentencepiece(std::string_view piece, std::string& text) {
  if (const std::optional<char> byte = byte_of_piece(piece)) {
    text += *byte;
    return;
  }
  for (std::size_t mark = 0; (mark = piece.find(word_start_mark)) != std::string_view::npos;) {
    text.append(piece.substr(0, mark)) += ' ';
    piece.remove_prefix(mark + word_start_mark.size());
  }
  text += piece;
}

void append_bpe_piece(std::string_view piece, std::string& text) {
  if (piece.ends_with(continuation_mark)) {
    text += piece.substr(0, piece.size() - continuation_mark.size());
  } else {
    text.append(piece) += ' ';
  }
}

}  // namespace

PieceMarks piece_marks(std::string_view line) {
  constexpr std::size_t absent = std::string_view::npos;
  if (const std::size_t mark = line.find(word_start_mark); mark != absent) {
    // A model that marks no first word still marks the second.
    const std::string_view rest = line.substr(mark + word_start_mark.size());
    if (mark == 0 || (line[mark - 1] == ' ' && !rest.empty() && rest[0] != ' ')) {
      return PieceMarks::sentencepiece;
    }
  }
  const std::size_t mark = line.find("@@ ");
  return mark != absent && mark > 0 && line[mark - 1] != ' ' ? PieceMarks::bpe : PieceMarks::none;
}

std::string join_pieces(std::string_view line, PieceMarks marks) {
  if (marks == PieceMarks::none) return std::string(line);
  std::string text;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(' ', start), line.size());
    (marks == PieceMarks::bpe ? append_bpe_piece : append_sentencepiece)(line.substr(start, end - start),
                                                                         text);
    start = end + 1;
  }
  make_one_line(text);
  return text;
}

}  // namespace verto
