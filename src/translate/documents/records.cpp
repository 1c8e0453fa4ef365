#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>
#include "common/document.h"
#include "common/text.h"
#include "translate/documents/columns.h"

namespace verto::translate {
namespace {

// Calls `add` with the name and the range of each string of a sound JSON object. The strings of a list share
// its name.
void find_strings(std::string_view text, Span line,
                  const std::function<void(const std::string&, Span)>& add) {
  struct Level {
    std::string name;
    bool is_list = false;
  };
  std::vector<Level> levels;
  std::string name;
  bool awaits_key = false;
  for (std::size_t at = line.begin; at < line.end; ++at) {
    if (text[at] == '{' || text[at] == '[') levels.push_back({name, text[at] == '['});
    if (text[at] == '}' || text[at] == ']') levels.pop_back();
    if (text[at] == '{' || text[at] == '[' || text[at] == ',') {
      awaits_key = !levels.back().is_list;
      name = levels.back().name;
    }
    if (text[at] != '"') continue;
    const std::size_t start = at;
    for (++at; text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    if (std::exchange(awaits_key, false)) {
      name += (name.empty() ? "" : ".") + parse_json(Span{start, at + 1}.of(text)).get<std::string>();
    } else {
      add(name, {start, at + 1});
    }
  }
}

}  // namespace

void read_records(Splicer& splicer, const std::string& field) {
  const std::string_view text = splicer.text();
  std::vector<TextColumn> fields;
  std::map<std::string, std::size_t> places;
  for (Span line; line.begin < text.size(); line.begin = line.end + 1) {
    line.end = std::min(text.find('\n', line.begin), text.size());
    if (is_blank(line.of(text))) continue;
    if (!parse_json(line.of(text)).is_object())
      splicer.refuse(line.begin, quote(line.of(text)) + " is not one JSON object",
                     "write one whole object on each line");
    find_strings(text, line, [&](const std::string& name, Span range) {
      const auto [place, is_new] = places.try_emplace(name, fields.size());
      if (is_new) fields.push_back({name});
      fields[place->second].values.push_back({parse_json(range.of(text)).get<std::string>(), range});
    });
  }
  if (is_blank(text)) return;
  for (const auto& [value, range] : choose_column(fields, field, splicer.file().name, "field").values)
    splicer.translate(range, with_layout(value),
                      [](std::string_view translation) { return dump_json(Json(translation)); });
}

}  // namespace verto::translate
