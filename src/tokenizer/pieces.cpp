#include "tokenizer/pieces.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "common/sentence.h"
#include "common/text.h"

namespace verto::tokenizer {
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
  // A model that marks no first word still marks the second. Among other bars, the mark is part of a chart.
  if (const std::size_t mark = line.find(word_start_mark);
      mark != absent && (mark == 0 || line[mark - 1] == ' ')) {
    std::size_t next = mark + word_start_mark.size();
    const std::int32_t follower = next < line.size() ? next_code_point(line, next) : ' ';
    if (follower == ' ' ? mark == 0 : ublock_getCode(follower) != UBLOCK_BLOCK_ELEMENTS)
      return PieceMarks::sentencepiece;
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

void PieceCensus::add(std::string_view line, std::int64_t number) {
  if (is_blank(line)) return;
  ++lines_;
  const PieceMarks marks = piece_marks(line);
  if (marks == PieceMarks::none) return;
  Marked& marked = marks == PieceMarks::bpe ? bpe_ : sentencepiece_;
  if (marked.lines++ == 0) marked = {1, number, quote(line)};
}

std::optional<Diagnostic> PieceCensus::refusal(const std::string& file, const std::string& message,
                                               std::string_view other_way) const {
  // SentencePiece marks every line. BPE marks only lines with a rare word, and raw text has the odd "@@".
  const bool is_sentencepiece = sentencepiece_.lines * 2 > lines_;
  const bool is_bpe = bpe_.lines >= 3 ? bpe_.lines * 20 > lines_ : bpe_.lines == 2 && lines_ < 4;
  if (!is_sentencepiece && !is_bpe) return std::nullopt;
  const Marked& marked = is_sentencepiece ? sentencepiece_ : bpe_;
  return Diagnostic::error("pretokenized", message)
      .at(file, fmt::format("{} of {} bear {}", format_count(marked.lines), format_count(lines_, "line"),
                            is_sentencepiece ? "the ▁ marks of SentencePiece" : "the @@ marks of BPE"))
      .at(fmt::format("{}:{}", file, marked.first_number), marked.first_quoted)
      .fixed_by(fmt::format("give raw text; to undo the pieces: {}. {}",
                            is_sentencepiece ? "sed '/▁/{s/ //g; s/▁/ /g; s/^ //}'" : "sed -E 's/@@( |$)//g'",
                            other_way));
}

}  // namespace verto::tokenizer
