#include "data/formats/json_fields.h"

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "data/formats/forms.h"

namespace verto::data {
namespace {

// Nothing with a longer name could be chosen, and each field holds a copy of its parents' names.
constexpr std::size_t longest_field_name = 200;

void collect_fields(Json& object, const std::string& prefix, std::vector<JsonField>& fields) {
  for (const auto& [key, value] : object.items()) {
    if (prefix.size() + key.size() > longest_field_name) continue;
    if (value.is_object()) collect_fields(value, prefix + key + '.', fields);
    if (value.is_string()) fields.push_back({prefix + key, std::move(value.get_ref<std::string&>())});
  }
}

}  // namespace

std::optional<std::vector<JsonField>> parse_json_fields(std::string_view line) {
  // The parser would stop at a zero byte, and takes quadratic time over very many fields.
  const auto opens_field = [](char mark) { return mark == ':' || mark == '{'; };
  if (line.find('\0') != std::string_view::npos ||
      std::cmp_greater(std::ranges::count_if(line, opens_field), max_columns + 1))
    return std::nullopt;
  Json record = parse_json(line);
  if (!record.is_object()) return std::nullopt;
  std::vector<JsonField> fields;
  collect_fields(record, "", fields);
  return fields;
}

}  // namespace verto::data
