#include "translate/piece_census.h"

#include <fmt/format.h>

#include "base/text.h"
#include "translate/line_text.h"

namespace verto {

void PieceCensus::add(std::string_view line, std::int64_t number) {
  if (!has_visible_text(line)) return;
  ++lines_;
  const PieceMarks marks = piece_marks(line);
  if (marks == PieceMarks::none || marked_++ > 0) return;
  first_number_ = number;
  first_quoted_ = quote(line);
  first_marks_ = marks;
}

std::optional<Diagnostic> PieceCensus::refusal(const std::string& name, const std::string& message) const {
  // BPE marks only the lines that have a rare word, so a tenth is enough once that is more than the odd line.
  const bool is_bpe = first_marks_ == PieceMarks::bpe;
  const bool is_in_pieces = marked_ * 2 > lines_ || (marked_ >= 3 && marked_ * 10 >= lines_);
  if (!is_in_pieces) return std::nullopt;
  return Diagnostic::error("pretokenized", message)
      .at(name, fmt::format("piece marks in {} of {}", format_count(marked_), format_count(lines_, "line")))
      .at(fmt::format("{}:{}", name, first_number_), first_quoted_)
      .fixed_by(fmt::format(
          "join the pieces first, with {}; if the marks are part of the text, add --allow pretokenized",
          is_bpe ? "sed -E 's/@@( |$)//g'"
                 : "verto detokenize with their model, or sed '/▁/{s/ //g; s/▁/ /g; s/^ //}'"));
}

}  // namespace verto
