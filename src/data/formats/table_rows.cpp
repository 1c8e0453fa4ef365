#include "data/formats/table_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/labels.h"
#include "verto/diagnostic.h"

namespace verto::data {
namespace {

constexpr std::size_t rows_to_judge_quotes = 1000;

bool holds_any(const std::string& text, std::string_view bytes) {
  return text.find_first_of(bytes) != std::string::npos;
}

// How many rows split soundly into the commonest number of columns, two or more.
std::int64_t count_regular(const std::vector<Row>& rows) {
  std::map<std::size_t, std::int64_t> rows_by_width;
  std::int64_t most = 0;
  for (const Row& row : rows) {
    if (row.fault != Row::Fault::none || row.cells.size() < 2) continue;
    most = std::max(most, ++rows_by_width[row.cells.size()]);
  }
  return most;
}

// What rows of a TSV file, split as if quoted, say about whether they are.
struct QuoteSigns {
  std::int64_t proofs = 0;     // cells that only a writer of quoted cells would make
  std::int64_t disproofs = 0;  // what such a writer never makes
  std::int64_t rows_with_quotes = 0;
  std::int64_t rows_without_quotes = 0;
  bool quotes_go_with_commas = true;

  void add(const Row& row) {
    const bool has_quotes = std::ranges::any_of(row.cells, &Cell::was_quoted);
    if (row.fault != Row::Fault::none) {
      ++disproofs;
    } else if (row.cells.size() == 1) {
      disproofs += holds_any(row.cells[0].text, "\t") ? 1 : 0;
    } else {
      ++(has_quotes ? rows_with_quotes : rows_without_quotes);
      for (const Cell& cell : row.cells) add(cell);
    }
  }

  void add(const Cell& cell) {
    if (cell.was_quoted != holds_any(cell.text, ",")) quotes_go_with_commas = false;
    // Stray marks on two lines look like one cell that has swallowed both a separator and a line end.
    const bool is_swallowing = holds_any(cell.text, "\t") && holds_any(cell.text, "\n");
    if (cell.was_quoted ? is_swallowing : holds_any(cell.text, "\"")) {
      ++disproofs;
    } else if (cell.was_quoted && holds_any(cell.text, "\"\t\n")) {
      ++proofs;
    }
  }

  // Some writers quote all text, and Excel quotes every cell that holds a comma.
  [[nodiscard]] bool mean_syntax() const {
    if (proofs > 0 || disproofs > 0) return proofs > disproofs;
    return quotes_go_with_commas || rows_with_quotes > 2 * rows_without_quotes;
  }
};

}  // namespace

TableRows::TableRows(const CorpusRequest& request, CorpusFormat format)
    : request_(request),
      lines_(LineReader(request.corpus.path, request.names.encoding)),
      quoted_(request.corpus.quoted) {
  const std::optional<char> stated = take_separator_line();
  if (request.corpus.separator) {
    separator_ = static_cast<char>(*request.corpus.separator);
  } else if (stated) {
    separator_ = *stated;
  } else if (format == CorpusFormat::csv) {
    separator_ = likeliest_separator();
  }
  if (!quoted_ && separator_ != '\t') quoted_ = true;
}

// Excel's "sep=;".
std::optional<char> TableRows::take_separator_line() {
  const std::string* first = lines_.peek(0);
  if (first == nullptr) return std::nullopt;
  std::string_view line = *first;
  if (line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  const char separator = line[4];
  if (line.find_first_not_of(separator, 4) != std::string_view::npos) return std::nullopt;
  lines_.drop(1);
  return separator;
}

std::vector<Row> TableRows::rows_ahead(char separator, std::size_t most) {
  std::vector<Row> rows;
  std::size_t bytes = 0;
  for (std::size_t offset = 0; rows.size() < most && bytes < head_bytes && lines_.peek(offset) != nullptr;) {
    const Row& row = rows.emplace_back(parse_row(lines_, offset, separator, quoted_.value_or(true)));
    offset += row.lines;
    bytes += row.bytes;
  }
  return rows;
}

char TableRows::likeliest_separator() {
  const auto regular_rows = [&](char separator) {
    return count_regular(rows_ahead(separator, head_records));
  };
  const std::int64_t by_comma = regular_rows(',');
  const std::int64_t by_semicolon = regular_rows(';');
  const std::int64_t by_either = std::max(by_comma, by_semicolon);
  // Sentences seldom hold these two, so they win a tie.
  for (const char rare : {'\t', '|'}) {
    if (regular_rows(rare) >= std::max<std::int64_t>(by_either, 1)) return rare;
  }
  if (by_comma != by_semicolon || by_either == 0) return by_semicolon > by_comma ? ';' : ',';
  throw Error(
      Diagnostic::error("ambiguous-separator",
                        fmt::format("cannot tell what separates the columns of {}", request_.corpus.path))
          .at(request_.place(lines_.first_number()), "commas and semicolons split its rows equally well")
          .fixed_by(fmt::format("set {} to semicolon or comma", request_.key("separator")),
                    {request_.key("separator") + "=semicolon"}));
}

bool TableRows::quotes_are_syntax() {
  QuoteSigns signs{.rows_without_quotes = rows_without_quotes_, .quotes_go_with_commas = !has_bare_comma_};
  for (const Row& row : rows_ahead(separator_, rows_to_judge_quotes)) signs.add(row);
  return signs.mean_syntax();
}

std::optional<Row> TableRows::next() {
  while (const std::string* line = lines_.peek(0)) {
    if (!quoted_ && line->find('"') != std::string::npos) quoted_ = quotes_are_syntax();
    Row row = parse_row(lines_, 0, separator_, quoted_.value_or(false));
    if (row.fault != Row::Fault::none) refuse(row);
    if (!quoted_ && row.cells.size() > 1) {
      ++rows_without_quotes_;
      has_bare_comma_ = has_bare_comma_ || line->find(',') != std::string::npos;
    }
    lines_.drop(row.lines);
    for (Cell& cell : row.cells) make_one_line(cell.text);
    if (row.filled_cells() > 0) return row;
  }
  return std::nullopt;
}

void TableRows::refuse(const Row& row) {
  const Diagnostic malformed = Diagnostic::error(
      "malformed-table", fmt::format("a row of {} cannot be split into cells", request_.corpus.path));
  const std::string place = request_.place(row.line);
  if (row.fault == Row::Fault::too_many_columns) {
    throw Error(malformed.at(place, "has more than the limit of " + format_count(max_columns, "column"))
                    .fixed_by("keep only the columns that are needed"));
  }
  const std::string_view fact = row.fault == Row::Fault::unclosed_quote
                                    ? "a quotation mark is not closed"
                                    : "text follows a closing quotation mark";
  throw Error(
      malformed.at(place, fmt::format("{}: {}", fact, quote(*lines_.peek(0))))
          .fixed_by(fmt::format("double each quotation mark inside a quoted cell; if all the marks are "
                                "part of the text, set {} to false",
                                request_.key("quoted")),
                    {request_.key("quoted") + "=false"}));
}

}  // namespace verto::data
