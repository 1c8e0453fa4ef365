#include "data/formats/table_header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "common/letter_case.h"
#include "common/text.h"
#include "data/formats/columns.h"

namespace verto::data {
namespace {

constexpr std::size_t most_title_rows = 20;
constexpr std::size_t fewest_rows_to_compare = 3;

bool is_column_name(const std::string& configured) {
  return configured.find_first_not_of("0123456789") != std::string::npos;
}

// A word or two that do not end as a sentence does.
bool is_terse(const Cell& cell) {
  const std::string& text = cell.text;
  if (text.size() > 30 || std::ranges::count(text, ' ') > 1) return false;
  return text.empty() ||
         (std::string_view(".!?,\"").find(text.back()) == std::string_view::npos && !text.ends_with("。"));
}

bool is_terse_row(const Row& row) {
  return std::ranges::all_of(row.cells, is_terse);
}

// Nearly all rows are sentences, as opposed to the terms of a glossary.
bool are_sentences(std::span<const Row> rows) {
  return !rows.empty() && std::ranges::count_if(rows, is_terse_row) * 50 < std::ssize(rows);
}

class HeaderFinder {
 public:
  HeaderFinder(const CorpusRequest& request, const LabelReader& labels)
      : request_(request), labels_(labels) {}

  // Its cells name both sides as they were configured, or as source and target.
  [[nodiscard]] bool names_both_sides(const Row& row) const {
    const auto source = find_side(row, Role::source, request_.corpus.source_column, request_.source_language);
    const auto target = find_side(row, Role::target, request_.corpus.target_column, request_.target_language);
    return source != row.cells.end() && target != row.cells.end() && source != target;
  }

  // Two of its cells are labels that differ. In a pair such as "German, Deutsch" they are the same.
  [[nodiscard]] bool has_two_labels(const Row& row) const {
    Label first;
    for (const Cell& cell : row.cells) {
      const Label label = labels_.read(cell.text);
      if (label.says_nothing()) continue;
      if (!first.says_nothing() && label != first) return true;
      first = label;
    }
    return false;
  }

  // Its cells mention different languages, as in "Sentence in German, Sentence in English".
  [[nodiscard]] bool mentions_two_languages(const Row& row) const {
    std::set<std::string> languages;
    for (const Cell& cell : row.cells) {
      const std::string last_word = cell.text.substr(cell.text.rfind(' ') + 1);
      const std::string language = last_word.size() > 3 ? labels_.read(last_word).language : "";
      if (!language.empty() && std::ranges::count(cell.text, ' ') <= 3) languages.insert(language);
    }
    return languages.size() > 1;
  }

 private:
  [[nodiscard]] std::vector<Cell>::const_iterator find_side(const Row& row, Role role,
                                                            const std::string& column,
                                                            const std::string& language) const {
    const Label wanted = labels_.read_tag(language);
    const std::string name = is_column_name(column) ? lower_case(column) : "";
    return std::ranges::find_if(row.cells, [&](const Cell& cell) {
      if (!name.empty()) return lower_case(cell.text) == name;
      const Label label = labels_.read(cell.text);
      return label.role == role || language_fit(label, wanted) > 0;
    });
  }

  const CorpusRequest& request_;
  const LabelReader& labels_;
};

// A word stands above a column of numbers.
bool names_numbers(const Row& row, std::span<const Row> below) {
  if (below.size() < fewest_rows_to_compare) return false;
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    const auto is_number = [&](const Row& other) {
      return index < other.cells.size() && !other.cells[index].text.empty() &&
             !has_letter(other.cells[index].text);
    };
    if (has_letter(row.cells[index].text) && std::ranges::all_of(below, is_number)) return true;
  }
  return false;
}

[[noreturn]] void refuse_doubtful_header(const Row& row, const CorpusRequest& request) {
  std::vector<std::string> shown;
  for (const Cell& cell : row.cells) {
    if (!cell.text.empty() && shown.size() < 10) shown.push_back(quote(cell.text));
  }
  const std::string key = request.key("header");
  throw Error(
      Diagnostic::error("ambiguous-header",
                        fmt::format("cannot tell whether {} starts with a header", request.corpus.path))
          .at(request.place(row.line),
              fmt::format("{} may be column names: the rows below are sentences", fmt::join(shown, ", ")))
          .fixed_by(fmt::format("set {} to true, or to false if that row is a pair", key), {key + "=true"}));
}

}  // namespace

std::optional<std::size_t> find_header(std::span<const Row> head, const CorpusRequest& request,
                                       const LabelReader& labels) {
  const CorpusOptions& corpus = request.corpus;
  const auto first = std::ranges::find_if(head, [](const Row& row) { return row.filled_cells() >= 2; });
  if (!corpus.header.value_or(true) || first == head.end()) return std::nullopt;
  const auto first_index = static_cast<std::size_t>(first - head.begin());

  const HeaderFinder finder(request, labels);
  const std::size_t end = std::min(head.size(), first_index + most_title_rows + 1);
  for (std::size_t index = first_index; index < end; ++index) {
    if (finder.names_both_sides(head[index])) return index;
  }
  // Among terms, a later row such as "it, es" reads as two languages and is still a pair.
  for (std::size_t index = first_index; index < end; ++index) {
    const bool may_be_header =
        index == first_index || (index <= first_index + 3 && are_sentences(head.subspan(index + 1)));
    if (may_be_header && finder.has_two_labels(head[index])) return index;
  }
  const std::span<const Row> below = head.subspan(first_index + 1);
  if (corpus.header.value_or(false) || is_column_name(corpus.source_column) ||
      is_column_name(corpus.target_column) || names_numbers(*first, below)) {
    return first_index;
  }
  if ((is_terse_row(*first) || finder.mentions_two_languages(*first)) &&
      below.size() >= fewest_rows_to_compare && are_sentences(below)) {
    refuse_doubtful_header(*first, request);
  }
  return std::nullopt;
}

}  // namespace verto::data
