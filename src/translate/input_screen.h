#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/findings.h"
#include "common/io/encoding_check.h"
#include "tokenizer/pieces.h"
#include "tokenizer/tokenizer.h"
#include "translate/line_reports.h"

namespace verto::translate {

// Turns the lines of one input, a window at a time, into raw and valid text. What becomes of a line depends
// on that line alone. The input as a whole is judged apart from that.
class InputScreen {
 public:
  InputScreen(std::string name, const tokenizer::Tokenizer& tokenizer, LineReports& reports)
      : name_(std::move(name)), tokenizer_(tokenizer), reports_(reports) {}

  std::vector<std::string> admit(std::span<const std::string> window);

  // Adds an error if the lines so far are in another encoding, or in pieces that are not the model's.
  void judge(const std::string& encoding, Findings& findings) const;

  // "file:line", for a line of the last window.
  [[nodiscard]] std::string origin(std::size_t index) const;

 private:
  void join_own_pieces(std::string& line, std::size_t index);

  std::string name_;
  const tokenizer::Tokenizer& tokenizer_;
  LineReports& reports_;
  EncodingCheck encoding_;
  tokenizer::PieceCensus foreign_pieces_;
  std::int64_t lines_before_window_ = 0;
  std::int64_t lines_ = 0;
  bool has_noted_pieces_ = false;
};

}  // namespace verto::translate
