#include "translate/documents/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "translate/line_text.h"
#include "verto/diagnostic.h"

namespace verto::translate {

const TextColumn& choose_column(std::span<const TextColumn> columns, const std::string& wanted,
                                const std::string& file, std::string_view noun) {
  std::vector<const TextColumn*> found;
  const auto find_all = [&](const auto& suits) {
    if (!found.empty()) return;
    for (const TextColumn& column : columns) {
      if (suits(column)) found.push_back(&column);
    }
  };
  const auto number_of = [&](const TextColumn& column) {
    return std::to_string(&column - columns.data() + 1);
  };
  const auto has_word = [](const TextColumn::Value& value) { return has_words(value.text); };
  if (wanted.empty()) {
    // Codes and categories are single words, so they count only if there is nothing else.
    find_all([&](const TextColumn& column) {
      return std::ranges::any_of(column.values, [&](const TextColumn::Value& value) {
        return has_word(value) && trim_sentence(value.text).find(' ') != std::string_view::npos;
      });
    });
    find_all([&](const TextColumn& column) { return std::ranges::any_of(column.values, has_word); });
    if (found.empty() && !columns.empty()) return columns.front();
  } else {
    find_all([&](const TextColumn& column) { return column.name == wanted; });
    find_all([&](const TextColumn& column) {
      return lower_case(trim_sentence(column.name)) == lower_case(wanted);
    });
    find_all([&](const TextColumn& column) { return noun == "column" && number_of(column) == wanted; });
  }
  if (found.size() == 1) return *found.front();

  constexpr std::size_t most_listed = 30;
  std::vector<std::string> choices;
  for (const TextColumn& column : columns.first(std::min(columns.size(), most_listed)))
    choices.push_back(!column.name.empty()
                          ? quote(column.name)
                          : fmt::format("{} ({})", number_of(column),
                                        quote(column.values.empty() ? "" : column.values.front().text)));
  throw Error(Diagnostic::error(
                  "ambiguous-columns",
                  wanted.empty() ? fmt::format("in {}, nothing tells which {} to translate", file, noun)
                                 : fmt::format("in {}, there is {} {} {}", file,
                                               found.empty() ? "no" : "more than one", noun, quote(wanted)))
                  .at(file, fmt::format("{}s found: {}", noun,
                                        choices.empty() ? "none" : fmt::to_string(fmt::join(choices, ", "))))
                  .fixed_by(fmt::format(
                      "choose one with --column{}",
                      noun == "column"
                          ? ", by its name or its number, or translate every cell with --input-format text"
                          : "")));
}

}  // namespace verto::translate
