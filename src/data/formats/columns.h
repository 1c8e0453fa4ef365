#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/formats/forms.h"
#include "data/formats/labels.h"
#include "verto/diagnostic.h"

namespace verto::data {

// A table's column, a JSON field or a TMX language, as the start of the file shows it.
struct Column {
  std::string name;     // empty in a table without a header
  std::string example;  // its first value, in quotes
  std::int64_t bytes = 0;
  std::int64_t worded = 0;
  std::int64_t wordless = 0;  // numbers and the like

  void note(std::string_view value);
  [[nodiscard]] bool holds_text() const { return worded > 0 && worded >= wordless; }
};

// The columns of one file.
struct Columns {
  enum class Kind { column, field, language };

  Kind kind = Kind::column;  // only a table's columns have numbers and a meaningful order
  std::string place;         // "file:line"
  std::vector<Column> all;
};

struct ChosenColumns {
  std::size_t source = 0;
  std::size_t target = 0;
  ColumnChoice account;
};

// Goes by source_column and target_column, then the languages, then names such as "source", and then by
// what is left. Throws Error unless that settles both sides.
ChosenColumns choose_columns(const Columns& columns, const CorpusRequest& request, const LabelReader& labels);

// The refusal that lists what was found and the keys that choose. `problem` completes "in FILE, ...".
Diagnostic unsettled_columns(const Columns& columns, const CorpusRequest& request, const LabelReader& labels,
                             const std::string& problem);

bool has_letter(std::string_view text);

}  // namespace verto::data
