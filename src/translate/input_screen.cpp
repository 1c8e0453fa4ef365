#include "translate/input_screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "corpus/sentence.h"
#include "translate/line_text.h"
#include "translate/source_ids.h"

namespace verto {

InputScreen::InputScreen(std::string name, const Tokenizer& tokenizer,
                         std::optional<std::int64_t> most_pieces, LineReports& reports)
    : name_(std::move(name)), tokenizer_(tokenizer), most_pieces_(most_pieces), reports_(reports) {}

std::string InputScreen::origin(std::size_t index) const {
  return fmt::format("{}:{}", name_, lines_before_window_ + index + 1);
}

std::vector<std::string> InputScreen::admit(std::span<const std::string> window) {
  lines_before_window_ = lines_;
  if (lines_ == 0) require_encoding(window);
  std::vector<std::string> admitted;
  admitted.reserve(window.size());
  for (std::size_t index = 0; index < window.size(); ++index) {
    std::string& line = admitted.emplace_back(mend_bytes(window[index], index));
    // Files that were joined keep a byte-order mark at the start of each.
    if (constexpr std::string_view mark = "\ufeff"; line.starts_with(mark)) line.erase(0, mark.size());
    join_own_pieces(line, index);
    foreign_pieces_.add(line, ++lines_);
    if (most_pieces_) require_short(line, index, *most_pieces_);
  }

  // The start of the input decides: a guess must not end a job that is well under way.
  constexpr std::int64_t lines_that_decide = 1000;
  if (lines_before_window_ < lines_that_decide && !reports_.allows("pretokenized")) {
    const auto refusal = foreign_pieces_.refusal(name_, "the text is in pieces that are not this model's");
    if (refusal) throw Error(*refusal);
  }
  return admitted;
}

// Before any work: most of what goes beyond ASCII failing to decode is no stray byte.
void InputScreen::require_encoding(std::span<const std::string> window) const {
  constexpr std::ptrdiff_t fewest_to_judge = 10;
  const auto is_invalid = [](const std::string& line) { return !is_valid_utf8(line); };
  const auto invalid = std::ranges::count_if(window, is_invalid);
  const auto beyond_ascii = std::ssize(window) - std::ranges::count_if(window, is_ascii);
  if (invalid < fewest_to_judge || 2 * invalid <= beyond_ascii) return;
  const auto first = std::ranges::find_if(window, is_invalid);
  throw Error(
      Diagnostic::error("wrong-encoding", fmt::format("{} is not in the encoding that it is read in", name_))
          .at(name_, fmt::format("{} of its first {} cannot be decoded", format_count(invalid),
                                 format_count(std::ssize(window), "line")))
          .at(origin(first - window.begin()), quote(*first))
          .fixed_by("name its encoding, as in --encoding windows-1252 for Latin-1 or Western Windows text"));
}

std::string InputScreen::mend_bytes(const std::string& line, std::size_t index) const {
  if (is_valid_utf8(line)) return line;
  reports_.add(
      Diagnostic::warning("invalid-text", "a line has bytes that are not text; they are read as U+FFFD")
          .at(origin(index), quote(line))
          .fixed_by("mend the line or, if the whole file is in another encoding, name it, as in "
                    "--encoding latin1"));
  return as_valid_utf8(line);
}

// Line by line, so that a translation never depends on its neighbours. No raw sentence is a row of pieces.
void InputScreen::join_own_pieces(std::string& line, std::size_t index) {
  if (piece_marks(line) != PieceMarks::sentencepiece) return;
  std::optional<std::string> text = tokenizer_.text_of_pieces(trim_sentence(line));
  if (!text || is_blank(*text)) return;
  if (!std::exchange(has_noted_pieces_, true)) {
    reports_.add(Diagnostic::note("own-pieces",
                                  "the text is in this model's pieces, and is read as the text they spell")
                     .at(origin(index), quote(line))
                     .fixed_by("nothing is needed; raw text gives the same result"));
  }
  line = as_valid_utf8(*text);
}

void InputScreen::require_short(const std::string& line, std::size_t index, std::int64_t most_pieces) const {
  const std::int64_t pieces = std::ssize(encode_source(tokenizer_, line));
  if (pieces <= most_pieces) return;
  throw Error(
      Diagnostic::error("line-too-long", "a line is too long for the model to take whole")
          .at(origin(index), "has " + format_count(pieces, "piece"))
          .at("the limit", format_count(most_pieces, "piece"))
          .fixed_by(
              "put each sentence on a line of its own or, to translate, use --split auto and no prefix"));
}

}  // namespace verto
