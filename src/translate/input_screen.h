#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tokenizer/tokenizer.h"
#include "translate/line_reports.h"
#include "translate/piece_census.h"

namespace verto {

// Turns the lines of one input, a window at a time, into raw and valid text. It reports what it mends and
// refuses what it cannot.
class InputScreen {
 public:
  // A line of more than `most_pieces` is refused.
  InputScreen(std::string name, const Tokenizer& tokenizer, std::optional<std::int64_t> most_pieces,
              LineReports& reports);

  std::vector<std::string> admit(std::span<const std::string> window);

  // Refuses a line of the last window that has more pieces than this.
  void require_short(const std::string& line, std::size_t index, std::int64_t most_pieces) const;

  // "file:line", for a line of the last window.
  [[nodiscard]] std::string origin(std::size_t index) const;

 private:
  void require_encoding(std::span<const std::string> window) const;
  [[nodiscard]] std::string mend_bytes(const std::string& line, std::size_t index) const;
  void join_own_pieces(std::string& line, std::size_t index);

  std::string name_;
  const Tokenizer& tokenizer_;
  std::optional<std::int64_t> most_pieces_;
  LineReports& reports_;
  PieceCensus foreign_pieces_;
  std::int64_t lines_before_window_ = 0;
  std::int64_t lines_ = 0;
  bool has_noted_pieces_ = false;
};

}  // namespace verto
