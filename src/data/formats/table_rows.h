#pragma once

#include <optional>

#include <memory>
#include "data/formats/forms.h"
#include "data/formats/row_parser.h"

namespace verto::data {

// The rows of a table that hold anything, with each cell made one trimmed line.
class RowSource {
 public:
  virtual ~RowSource() = default;

  virtual std::optional<Row> next() = 0;
  [[nodiscard]] virtual std::optional<double> fraction_read() const = 0;

  std::optional<Diagnostic> doubt;  // a note on what else the file holds
};

// Of the first sheet of an XLSX workbook that has any.
std::unique_ptr<RowSource> open_sheet(const CorpusRequest& request);

// Those of a TSV or CSV file. Settles the
// separator and the meaning of quotation marks, unless they are configured.
class TableRows : public RowSource {
 public:
  // `request` must outlive this.
  TableRows(const CorpusRequest& request, CorpusFormat format);

  std::optional<Row> next() override;
  [[nodiscard]] std::optional<double> fraction_read() const override { return lines_.fraction_read(); }

 private:
  std::optional<char> take_separator_line();
  char likeliest_separator();
  bool quotes_are_syntax();
  std::vector<Row> rows_ahead(char separator, std::size_t most);
  [[noreturn]] void refuse(const Row& row);

  const CorpusRequest& request_;
  LineQueue lines_;
  char separator_ = '\t';
  std::optional<bool> quoted_;  // for TSV, unset until a quotation mark is met
  std::int64_t rows_without_quotes_ = 0;
  bool has_bare_comma_ = false;
};

}  // namespace verto::data
