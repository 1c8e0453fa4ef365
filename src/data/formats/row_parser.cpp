#include "data/formats/row_parser.h"

#include <algorithm>

#include "data/formats/forms.h"

namespace verto::data {
namespace {

void skip_spaces(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
}

// `rest` starts after the opening mark, and is left after the closing one. False if there is none.
bool read_quoted(LineQueue& lines, std::size_t offset, std::string_view& rest, Row& row) {
  std::string& text = row.cells.back().text;
  while (true) {
    const std::size_t mark = rest.find('"');
    text += rest.substr(0, mark);
    if (mark != std::string_view::npos) {
      rest.remove_prefix(mark + 1);
      if (!rest.starts_with('"')) return true;
      text += '"';
      rest.remove_prefix(1);
      continue;
    }
    const std::string* line = row.lines < max_row_lines ? lines.peek(offset + row.lines) : nullptr;
    if (line == nullptr || row.bytes + line->size() > max_line_bytes) return false;
    ++row.lines;
    row.bytes += line->size() + 1;
    text += '\n';
    rest = *line;
  }
}

Row::Fault read_cells(LineQueue& lines, std::size_t offset, char separator, bool quoted, Row& row) {
  std::string_view rest = *lines.peek(offset);
  row.bytes = rest.size() + 1;
  while (row.cells.size() < max_columns) {
    Cell& cell = row.cells.emplace_back();
    skip_spaces(rest);
    cell.was_quoted = quoted && rest.starts_with('"');
    if (cell.was_quoted) {
      rest.remove_prefix(1);
      if (!read_quoted(lines, offset, rest, row)) return Row::Fault::unclosed_quote;
      skip_spaces(rest);
    } else {
      cell.text = rest.substr(0, rest.find(separator));
      rest.remove_prefix(cell.text.size());
    }
    if (rest.empty()) return Row::Fault::none;
    if (rest.front() != separator) return Row::Fault::text_after_quote;
    rest.remove_prefix(1);
  }
  return Row::Fault::too_many_columns;
}

}  // namespace

const std::string* LineQueue::peek(std::size_t offset) {
  while (offset >= lines_.size()) {
    const std::optional<Line> line = reader_.next();
    if (!line) return nullptr;
    lines_.emplace_back(line->text);
  }
  return &lines_[offset];
}

void LineQueue::drop(std::size_t count) {
  for (; count > 0; --count, ++dropped_) lines_.pop_front();
}

std::size_t Row::filled_cells() const {
  return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
}

Row parse_row(LineQueue& lines, std::size_t offset, char separator, bool quoted) {
  Row row{.line = lines.first_number() + static_cast<std::int64_t>(offset)};
  row.fault = read_cells(lines, offset, separator, quoted, row);
  if (row.fault != Row::Fault::none) row.lines = 1;
  return row;
}

}  // namespace verto::data
