#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/text.h"
#include "data/formats/columns.h"
#include "data/formats/table_header.h"
#include "data/formats/table_rows.h"

namespace verto::data {
namespace {

std::string_view cell_text(const Row& row, std::size_t index) {
  return index < row.cells.size() ? std::string_view(row.cells[index].text) : std::string_view();
}

// The commonest number of cells among rows with two or more; the smaller in a tie.
std::size_t usual_width(std::span<const Row> rows) {
  std::map<std::size_t, int> counts;
  for (const Row& row : rows) {
    if (row.cells.size() >= 2) ++counts[row.cells.size()];
  }
  const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return commonest == counts.end() ? 0 : commonest->first;
}

class TableReader : public PairReader {
 public:
  TableReader(CorpusRequest request, CorpusFormat format)
      : request_(std::move(request)),
        rows_(format == CorpusFormat::xlsx ? open_sheet(request_)
                                           : std::make_unique<TableRows>(request_, format)) {
    read_head();
    if (head_.empty()) return;
    const LabelReader labels({request_.source_language, request_.target_language});
    if (const std::optional<std::size_t> header = find_header(head_, request_, labels)) {
      header_ = head_[*header];
      rows_above_ = *header;
      head_.erase(head_.begin() + static_cast<std::ptrdiff_t>(*header));
    }
    width_ = header_ ? header_->cells.size() : usual_width(head_);
    if (width_ < 2) refuse_one_column();
    if (head_.empty()) return;
    chosen_ = choose_columns(describe_columns(), request_, labels);
    columns_ = chosen_.account;
    if (rows_->doubt) columns_.doubt = rows_->doubt;
    if (std::ranges::any_of(std::span(head_).first(rows_above_),
                            [&](const Row& row) { return could_be_pair(row); })) {
      require_plain_order();
      head_.insert(head_.begin() + static_cast<std::ptrdiff_t>(rows_above_),
                   *header_);  // to be listed: it may be a pair too
    }
  }

  std::optional<TextPair> next() override {
    const bool is_above_header = head_used_ < rows_above_;
    row_ = head_used_ < head_.size() ? std::move(head_[head_used_++]) : rows_->next();
    if (!row_) return std::nullopt;
    if (is_above_header ? !could_be_pair(*row_) : repeats_header(*row_))
      return pair_of(*row_, 0, 1, DropReason::heading);
    require_width(*row_);
    return pair_of(*row_, chosen_.source, chosen_.target);
  }

  [[nodiscard]] std::optional<double> fraction_read() const override { return rows_->fraction_read(); }

 private:
  [[nodiscard]] static TextPair pair_of(const Row& row, std::size_t source_column, std::size_t target_column,
                                        std::optional<DropReason> not_a_pair = {}) {
    const std::string_view source = cell_text(row, source_column);
    const std::string_view target = cell_text(row, target_column);
    return {source, target, row.line, is_text(source), is_text(target), not_a_pair};
  }

  void read_head() {
    // Room for a header and some pairs, however long the rows are.
    constexpr std::size_t fewest_rows = 4;
    for (std::size_t bytes = 0;
         head_.size() < fewest_rows || (head_.size() < head_records && bytes < head_bytes);) {
      std::optional<Row> row = rows_->next();
      if (!row) return;
      bytes += row->bytes;
      head_.push_back(std::move(*row));
    }
  }

  [[nodiscard]] Columns describe_columns() const {
    Columns columns{.place = request_.place((header_ ? *header_ : head_.front()).line),
                    .all = std::vector<Column>(width_)};
    for (std::size_t index = 0; header_ && index < width_; ++index) {
      columns.all[index].name = header_->cells[index].text;
    }
    for (const Row& row : std::span(head_).subspan(rows_above_ < head_.size() ? rows_above_ : 0)) {
      require_width(row);
      // A title, a total or a repeated header says nothing about the columns.
      if (row.filled_cells() < 2 || repeats_header(row)) continue;
      for (std::size_t index = 0; index < width_; ++index) columns.all[index].note(cell_text(row, index));
    }
    return columns;
  }

  // For a row above the header. A title's "Project:, Manual" is a label with its value.
  [[nodiscard]] bool could_be_pair(const Row& row) const {
    const std::string_view source = cell_text(row, chosen_.source);
    const std::string_view target = cell_text(row, chosen_.target);
    return has_letter(source) && has_letter(target) && (!source.ends_with(':') || target.ends_with(':'));
  }

  // Pairs above a header came from another table, which need not have had the same order of columns.
  void require_plain_order() const {
    if (chosen_.source < chosen_.target) return;
    throw Error(
        Diagnostic::error(
            "ambiguous-header",
            fmt::format("cannot tell the order of the columns above the header of {}", request_.corpus.path))
            .at(request_.place(header_->line),
                "puts the target before the source, and rows above it look like pairs")
            .fixed_by(
                "move the header to the first line if it holds for all rows, or else split the file there"));
  }

  // Tables joined end to end keep their headers.
  [[nodiscard]] bool repeats_header(const Row& row) const {
    return header_ && std::ranges::equal(row.cells, header_->cells, {}, &Cell::text, &Cell::text);
  }

  // A separator inside a sentence would move the rest of it into the next column.
  void require_width(const Row& row) const {
    std::size_t used = row.cells.size();
    while (used > width_ && row.cells[used - 1].text.empty()) --used;
    if (used <= width_) return;
    throw Error(
        Diagnostic::error("malformed-table",
                          fmt::format("a row of {} has too many cells", request_.corpus.path))
            .at(request_.place(row.line),
                fmt::format("has {} cells, the last {}", used, quote(row.cells[used - 1].text)))
            .at(header_ ? request_.place(header_->line) : request_.corpus.path,
                fmt::format("{} {}", header_ ? "the header has" : "most rows have", width_))
            .fixed_by("remove the separator from that sentence, or put the sentence in quotation marks"));
  }

  [[noreturn]] void refuse_one_column() const {
    throw Error(
        Diagnostic::error("malformed-table", fmt::format("{} has only one column", request_.corpus.path))
            .at(request_.place(head_.front().line),
                "no separator found in " + quote(cell_text(head_.front(), 0)))
            .fixed_by(fmt::format("set {} to tab, comma, semicolon or pipe; for one file a language, give "
                                  "source and target instead of path",
                                  request_.key("separator"))));
  }

  CorpusRequest request_;
  std::unique_ptr<RowSource> rows_;
  std::vector<Row> head_;
  std::size_t head_used_ = 0;
  std::size_t rows_above_ = 0;  // the header
  std::optional<Row> header_;
  std::size_t width_ = 0;
  ChosenColumns chosen_;
  std::optional<Row> row_;  // holds the text of the last pair
};

}  // namespace

std::unique_ptr<PairReader> open_table(const CorpusRequest& request, CorpusFormat format) {
  return std::make_unique<TableReader>(request, format);
}

}  // namespace verto::data
