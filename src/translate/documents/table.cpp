#include <fmt/format.h>
#include <algorithm>
#include <map>
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/forms.h"
#include "translate/documents/columns.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

using TableRow = std::vector<TextColumn::Value>;

// Reads the cell at `at`, and leaves that at its end. False if its quotation marks do not close it.
bool read_quoted_cell(std::string_view text, std::size_t& at, char separator, std::string& value) {
  for (std::size_t mark = at; mark < text.size() && text[mark] == '"';) {
    const std::size_t next = text.find('"', mark + 1);
    if (next == std::string_view::npos) return false;
    value.append(mark > at ? "\"" : "").append(Span{mark + 1, next}.of(text));
    mark = next + 1;
    const std::size_t end = std::min(text.find_first_not_of(" \r", mark), text.size());
    if (end < text.size() && text[end] != separator && text[end] != '\n') continue;
    at = mark;
    return true;
  }
  return false;
}

// In TSV, a quotation mark that encloses no whole cell is text. In CSV it is a fault, whose place is
// returned.
std::optional<std::size_t> split_rows(std::string_view text, std::size_t at, char separator, std::size_t most,
                                      std::vector<TableRow>& rows) {
  const std::string ends{separator, '\n'};
  for (bool starts_row = true; at < text.size() && (!starts_row || rows.size() < most);) {
    if (starts_row) rows.emplace_back();
    const std::size_t start = std::min(text.find_first_not_of(' ', at), text.size());
    std::string value;
    at = start;
    const bool is_quoted =
        text.substr(at).starts_with('"') && read_quoted_cell(text, at, separator, value) &&
        (separator != '\t' || value.find('\t') == std::string::npos || value.find('\n') == std::string::npos);
    if (!is_quoted) {
      if (text.substr(start).starts_with('"') && separator != '\t') return start;
      value = trim_sentence(text.substr(start, text.find_first_of(ends, start) - start));
      at = start + value.size();
    }
    rows.back().push_back({std::move(value), {start, at}});
    at = std::min(text.find_first_of(ends, at), text.size());
    starts_row = text.substr(at++).starts_with('\n');
  }
  return std::nullopt;
}

// Names are short, and unlike the values below them.
bool starts_with_header(const std::vector<TableRow>& rows) {
  const auto is_name = [](const TextColumn::Value& cell) {
    return cell.text.empty() || (has_words(cell.text) && std::ranges::count(cell.text, ' ') <= 2 &&
                                 cell.text.find_first_of(".!?", cell.text.size() - 1) == std::string::npos);
  };
  if (!std::ranges::all_of(rows.front(), is_name)) return false;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const bool is_one_word = rows.front()[column].text.find(' ') == std::string::npos;
    const auto differs = [&](const TableRow& row) {
      return column < row.size() &&
             (!is_name(row[column]) || (is_one_word && row[column].text.find(' ') != std::string::npos));
    };
    if (2 * std::count_if(rows.begin() + 1, rows.end(), differs) >= std::ssize(rows) - 1) return true;
  }
  return false;
}

// The commonest number of cells, and how many rows have it. The earlier wins a tie.
std::pair<std::size_t, std::size_t> usual_width(const std::vector<TableRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> usual;
  for (const TableRow& row : rows) {
    if (row.size() > 1 || (row.size() == 1 && !row.front().text.empty())) ++counts[row.size()];
    if (counts[row.size()] > usual.second) usual = {row.size(), counts[row.size()]};
  }
  return usual;
}

// How many rows, such as a title, stand above the table itself.
std::size_t rows_above(const std::vector<TableRow>& rows, const std::string& column) {
  constexpr std::size_t most = 20;
  const auto head = std::span(rows).first(std::min(rows.size(), most));
  const std::size_t width = usual_width(rows).first;
  const auto names_column = [&](const TableRow& row) {
    return !column.empty() && std::ranges::count(row, lower_case(column), [](const TextColumn::Value& cell) {
                                return lower_case(cell.text);
                              }) > 0;
  };
  const auto is_full = [&](const TableRow& row) {
    return row.size() >= width &&
           std::ranges::none_of(std::span(row).first(width), &std::string::empty, &TextColumn::Value::text);
  };
  const bool is_name = column.find_first_not_of("0123456789") != std::string::npos;
  const auto first = is_name ? std::ranges::find_if(head, names_column) : std::ranges::find_if(head, is_full);
  if (first == head.end()) return 0;
  return is_name || starts_with_header({first, std::span(rows).end()}) ? first - head.begin() : 0;
}

// The one that splits the most rows into the same number of cells.
char likeliest_separator(std::string_view text) {
  return std::ranges::max(std::string_view("\t;,|"), {}, [&](char separator) {
    std::vector<TableRow> rows;
    const bool is_sound = !split_rows(text, 0, separator, data::head_records, rows);
    const auto [width, count] = usual_width(rows);
    return width < 2 ? std::pair(std::size_t{0}, separator == ',') : std::pair(count, is_sound);
  });
}

std::string written_cell(std::string_view text, std::string_view source, bool was_quoted, char separator) {
  // A spreadsheet would run it as a formula.
  const auto is_formula = [](std::string_view cell) {
    return trim_sentence(cell).find_first_of("=+-@") == 0;
  };
  const bool stays_as_it_was = is_formula(source) && source.front() == text.front();
  std::string cell = (is_formula(text) && !stays_as_it_was ? "'" : "") + std::string(text);
  const bool has_quote = separator == '\t' ? cell.starts_with('"') && !source.starts_with('"')
                                           : cell.find('"') != std::string::npos;
  if (!was_quoted && !has_quote &&
      cell.find_first_of(std::string{separator, '\n', '\r'}) == std::string::npos)
    return cell;
  std::string quoted = "\"";
  for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

}  // namespace

void read_table(Splicer& splicer, bool is_tsv, const std::string& column) {
  const std::string_view text = splicer.text();
  const bool is_stated = text.size() > 5 && lower_case(text.substr(0, 4)) == "sep=";  // by Excel
  const char separator = is_stated ? text[4] : is_tsv ? '\t' : likeliest_separator(text);
  std::vector<TableRow> rows;
  if (const auto fault = split_rows(text, is_stated ? text.find('\n') + 1 : 0, separator, SIZE_MAX, rows))
    splicer.refuse(*fault, "a quotation mark is not closed, or text follows the closing one",
                   "double each quotation mark inside a quoted cell");
  std::erase_if(rows, [](const TableRow& row) {
    return std::ranges::all_of(row, &std::string::empty, &TextColumn::Value::text);
  });
  if (rows.empty()) return;

  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(rows_above(rows, column)));
  const bool is_named = column.find_first_not_of("0123456789") != std::string::npos;
  const bool has_header = is_named || starts_with_header(rows);
  std::vector<TextColumn> columns(rows.front().size());
  for (const TableRow& row : rows) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (index >= columns.size() && !row[index].text.empty()) {
        splicer.refuse(row[index].range.begin,
                       fmt::format("a row has {} cells, and the first has {}", row.size(), columns.size()),
                       "put a cell that holds the separator in quotation marks");
      }
      if (index >= columns.size()) continue;
      if (has_header && &row == &rows.front()) {
        columns[index].name = row[index].text;
      } else {
        columns[index].values.push_back(row[index]);
      }
    }
  }
  const TextColumn& chosen = choose_column(columns, column, splicer.file().name, "column");
  if (has_header && !is_named) {
    splicer.document().notes.push_back(
        Diagnostic::note("header-assumed", "a row is taken for the header, and is not translated")
            .at(fmt::format("{}:{}", splicer.file().name,
                            LineNumbers(text).at(rows.front().front().range.begin)),
                "names the column " + quote(chosen.name))
            .fixed_by("if it is one, name that column with --column; if not, add a header"));
  }
  for (const auto& [value, range] : chosen.values) {
    if (value.starts_with('=')) continue;
    splicer.translate(
        range, with_layout(value),
        [source = value, was_quoted = range.size() != value.size(), separator](std::string_view translation) {
          return written_cell(translation, source, was_quoted, separator);
        });
  }
}

}  // namespace verto::translate
