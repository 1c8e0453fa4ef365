#include <fmt/format.h>
#include <charconv>
#include <map>
#include <utility>
#include "common/io/xml_parser.h"
#include "common/io/zip_package.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/table_rows.h"

namespace verto::data {
namespace {

struct Workbook {
  std::vector<std::pair<std::string, std::string>> sheets;  // each visible one's name, and the id of its part
  std::map<std::string, std::string> parts;                 // by id
  std::vector<std::string> strings;                         // that cells share
  std::deque<Row> rows;
};

// Excel writes a control character as _x000D_.
void tidy_cell(std::string& text) {
  for (std::size_t at = 0; (at = text.find("_x00", at)) != std::string::npos; ++at) {
    if (at + 6 >= text.size() || text[at + 6] != '_') continue;
    if (text.compare(at + 4, 2, "5F") == 0)
      text.replace(at, 7, "_");
    else if (text[at + 4] == '0')
      text.replace(at, 7, "\n");
  }
  make_one_line(text);
}

// The elements of different parts have different names, so that one parser reads them all.
class WorkbookParser : public XmlParser {
 public:
  WorkbookParser(const std::string& name, Workbook& book)
      : XmlParser({name, "XLSX", "open it in a spreadsheet program, and save it again"}), book_(book) {}

 private:
  void open_element(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "sheet" && attributes.value_of("state").find("idden") == std::string::npos)
      book_.sheets.emplace_back(attributes.value_of("name"), attributes.value_of("id"));
    if (name == "Relationship") book_.parts[attributes.value_of("Id")] = attributes.value_of("Target");
    if (name == "row")
      row_ = {.line = static_cast<std::int64_t>(number_in(attributes.value_of("r"), row_.line + 1))};
    if (name == "si" || name == "c") text_.clear();
    if (name == "c") open_cell(attributes);
    is_reading_ = is_reading_ || name == "rPh";  // how Japanese is pronounced
    takes_text_ = !is_reading_ && (name == "t" || name == "v");
  }

  void open_cell(const XmlAttributes& attributes) {
    type_ = attributes.value_of("t");
    std::size_t column = 0;  // from 1
    for (const char letter : attributes.value_of("r")) {
      if (letter >= 'A' && letter <= 'Z' && column <= max_columns)
        column = (26 * column) + (letter - 'A' + 1);
    }
    column_ = column > 0 ? column - 1 : next_column_;
    if (column_ >= max_columns)
      refuse("a row has more than the limit of " + format_count(max_columns, "column"));
    next_column_ = column_ + 1;
  }

  void close_element(std::string_view name) override {
    takes_text_ = false;
    if (name == "rPh") is_reading_ = false;
    if (name == "si" || name == "c") tidy_cell(text_);
    if (name == "si") book_.strings.push_back(text_);
    if (name == "c" && type_ != "e" && !text_.empty()) add_cell();
    if (name != "row") return;
    if (row_.filled_cells() > 0) book_.rows.push_back(row_);
    next_column_ = 0;
  }

  void add_cell() {
    const std::size_t shared = type_ == "s" ? number_in(text_, book_.strings.size()) : 0;
    if (type_ == "s" && shared >= book_.strings.size())
      refuse("a cell names a text that the workbook does not have");
    const std::size_t added = std::max(row_.cells.size(), column_ + 1) - row_.cells.size();
    row_.cells.resize(row_.cells.size() + added);
    row_.bytes += (row_.cells[column_].text = type_ == "s" ? book_.strings[shared] : text_).size();
    held_bytes_ += static_cast<std::int64_t>((added * sizeof(Cell)) + row_.cells[column_].text.size());
    if (held_bytes_ > ZipPackage::max_unpacked_bytes)
      refuse("its cells are past the limit of 512 MiB", "save the sheet as CSV, which has no limit");
  }

  void add_text(std::string_view text) override {
    if (takes_text_) text_ += text;
  }

  static std::size_t number_in(const std::string& text, std::size_t otherwise) {
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
  }

  Workbook& book_;
  Row row_;
  std::size_t column_ = 0;
  std::size_t next_column_ = 0;
  std::string type_;
  std::string text_;
  bool takes_text_ = false;
  bool is_reading_ = false;
  std::int64_t held_bytes_ = 0;
};

class SheetRows : public RowSource {
 public:
  explicit SheetRows(const std::string& path) {
    const ZipPackage package(path, "XLSX");
    Workbook book;
    const auto parse = [&](const std::string& part) {
      WorkbookParser(path + " " + part, book).feed(package.require(part), true);
    };
    parse("xl/workbook.xml");
    parse("xl/_rels/workbook.xml.rels");
    if (package.find("xl/sharedStrings.xml") != nullptr) parse("xl/sharedStrings.xml");

    std::string chosen;
    for (const auto& [name, id] : std::exchange(book.sheets, {})) {
      const std::string part = book.parts[id];
      parse(part.starts_with('/') ? part.substr(1) : "xl/" + part);
      if (book.rows.empty()) continue;
      if (!rows_.empty()) {
        doubt = Diagnostic::note("unused-sheet", fmt::format("in {}, only the first sheet is read", path))
                    .at("sheet " + quote(chosen), "is read")
                    .at("sheet " + quote(name), "also holds " + format_count(std::ssize(book.rows), "row"))
                    .fixed_by("to use another, save it as a file of its own");
        break;
      }
      rows_ = std::exchange(book.rows, {});
      chosen = name;
    }
    // A sheet stores no empty cell, so its rows end where their text does.

    for (std::size_t index = 0; index < std::min(rows_.size(), head_records); ++index)
      width_ = std::max(width_, rows_[index].cells.size());
    all_ = rows_.size();
  }

  std::optional<Row> next() override {
    if (rows_.empty()) return std::nullopt;
    Row row = std::move(rows_.front());
    rows_.pop_front();
    row.cells.resize(width_);
    return row;
  }

  [[nodiscard]] std::optional<double> fraction_read() const override {
    return 1 - (static_cast<double>(rows_.size()) / static_cast<double>(std::max<std::size_t>(all_, 1)));
  }

 private:
  std::deque<Row> rows_;
  std::size_t width_ = 0;
  std::size_t all_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_sheet(const CorpusRequest& request) {
  return std::make_unique<SheetRows>(request.corpus.path);
}

}  // namespace verto::data
