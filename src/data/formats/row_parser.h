#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "common/io/line_reader.h"

namespace verto::data {

// The most lines that a table's row may span through line breaks inside quotes.
inline constexpr std::size_t max_row_lines = 1000;

// Lines that can be looked at before they are taken.
class LineQueue {
 public:
  explicit LineQueue(LineReader reader) : reader_(std::move(reader)) {}

  // Null past the end. Valid until that line is dropped.
  const std::string* peek(std::size_t offset);
  void drop(std::size_t count);

  [[nodiscard]] std::int64_t first_number() const { return dropped_ + 1; }
  [[nodiscard]] std::optional<double> fraction_read() const { return reader_.fraction_read(); }

 private:
  LineReader reader_;
  std::deque<std::string> lines_;
  std::int64_t dropped_ = 0;
};

struct Cell {
  std::string text;
  bool was_quoted = false;
};

struct Row {
  enum class Fault { none, unclosed_quote, text_after_quote, too_many_columns };

  std::vector<Cell> cells;
  std::int64_t line = 0;
  std::size_t lines = 1;  // how many it spans; 1 if it has a fault
  std::size_t bytes = 0;  // how many were examined
  Fault fault = Fault::none;

  [[nodiscard]] std::size_t filled_cells() const;
};

// Splits the row that starts at `offset`, which must be a line of the queue. With `quoted`, a cell that
// starts with a quotation mark runs to the closing one, and a doubled mark inside it stands for one.
Row parse_row(LineQueue& lines, std::size_t offset, char separator, bool quoted);

}  // namespace verto::data
