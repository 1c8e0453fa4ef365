#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace verto::data {

struct JsonField {
  std::string name;  // with the objects around it: "translation.en"
  std::string text;
};

// The string fields of a JSON object, outside any array. Empty if the text is not one object, is nested
// deeper than max_json_depth or has more than max_columns fields.
std::optional<std::vector<JsonField>> parse_json_fields(std::string_view line);

}  // namespace verto::data
