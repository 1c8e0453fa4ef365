#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "verto/diagnostic.h"

namespace verto::tokenizer {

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

// Judges by their share whether the lines of one text are in pieces.
class PieceCensus {
 public:
  void add(std::string_view line, std::int64_t number);

  // The error for the text in `file`, if it is in pieces. `message` says why that will not do, and
  // `other_way` continues the fix.
  [[nodiscard]] std::optional<Diagnostic> refusal(const std::string& file, const std::string& message,
                                                  std::string_view other_way) const;

 private:
  struct Marked {
    std::int64_t lines = 0;
    std::int64_t first_number = 0;
    std::string first_quoted;
  };

  std::int64_t lines_ = 0;  // that are not blank
  Marked sentencepiece_;
  Marked bpe_;
};

}  // namespace verto::tokenizer
