#pragma once

#include <span>
#include <string>
#include <vector>
#include "translate/documents/splicer.h"

namespace verto::translate {

// A column of a table or a field of JSON Lines, with its values.
struct TextColumn {
  struct Value {
    std::string text;
    Span range;  // as it is written, with any quotation marks
  };

  std::string name;  // empty without a header
  std::vector<Value> values;
};

// The one that `wanted` names, or numbers from 1, or else the only one that holds running text. Throws Error
// with the choices. `noun` is "column" or "field".
const TextColumn& choose_column(std::span<const TextColumn> columns, const std::string& wanted,
                                const std::string& file, std::string_view noun);

}  // namespace verto::translate
