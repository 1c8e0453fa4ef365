#include "translate/input_screen.h"

#include <fmt/format.h>

#include <utility>

#include "common/io/line_reader.h"
#include "common/sentence.h"
#include "common/text.h"

namespace verto::translate {

std::string InputScreen::origin(std::size_t index) const {
  return fmt::format("{}:{}", name_, lines_before_window_ + index + 1);
}

std::vector<std::string> InputScreen::admit(std::span<const std::string> window) {
  lines_before_window_ = lines_;
  std::vector<std::string> admitted(window.begin(), window.end());
  for (std::size_t index = 0; index < admitted.size(); ++index) {
    std::string& line = admitted[index];
    const bool is_valid = is_text(line);
    encoding_.add(line, is_valid, ++lines_);
    if (!is_valid) {
      reports_.add(
          Diagnostic::warning("invalid-text", "a line has bytes that are not text; they are read as U+FFFD")
              .at(origin(index), quote(line))
              .fixed_by("mend the line or, if the whole file is in another encoding, name it, as in "
                        "--encoding latin1"));
      line = as_text(line);
    }
    // Files that were joined keep a byte-order mark at the start of each.
    if (constexpr std::string_view mark = "\ufeff"; line.starts_with(mark)) line.erase(0, mark.size());
    if (line.size() <= max_line_bytes) join_own_pieces(line, index);
    foreign_pieces_.add(line, lines_);
  }
  return admitted;
}

void InputScreen::judge(const std::string& encoding, Findings& findings) const {
  if (encoding_.is_misread())
    findings.add(encoding_.refusal(name_, encoding, "--encoding", encoding_.reads_more_than_ascii()));
  const auto refusal = foreign_pieces_.refusal(name_, "the text is in pieces that are not this model's",
                                               "If the marks are part of the text, add --allow pretokenized");
  if (refusal) findings.add(*refusal);
}

// Line by line, so that a translation never depends on its neighbours. No raw sentence is a row of pieces.
void InputScreen::join_own_pieces(std::string& line, std::size_t index) {
  if (tokenizer::piece_marks(line) != tokenizer::PieceMarks::sentencepiece) return;
  std::optional<std::string> text = tokenizer_.text_of_pieces(trim_sentence(line));
  if (!text || is_blank(*text)) return;
  if (!std::exchange(has_noted_pieces_, true)) {
    reports_.add(Diagnostic::note("own-pieces",
                                  "the text is in this model's pieces, and is read as the text they spell")
                     .at(origin(index), quote(line))
                     .fixed_by("nothing is needed; raw text gives the same result"));
  }
  line = as_text(*text);
}

}  // namespace verto::translate
