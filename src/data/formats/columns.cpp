#include "data/formats/columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "common/letter_case.h"
#include "common/text.h"

namespace verto::data {
namespace {

constexpr std::size_t most_columns_listed = 30;

std::string_view noun_of(Columns::Kind kind) {
  if (kind == Columns::Kind::language) return "language";
  return kind == Columns::Kind::field ? "field" : "column";
}

// What source_column takes to choose this one.
std::string selector_of(const Columns& columns, std::size_t index) {
  const std::string& name = columns.all[index].name;
  const bool is_usable = !name.empty() && std::ranges::count(columns.all, name, &Column::name) == 1;
  return is_usable || columns.kind != Columns::Kind::column ? name : std::to_string(index + 1);
}

std::string list_columns(const Columns& columns) {
  std::vector<std::string> listed;
  for (std::size_t index = 0; index < columns.all.size(); ++index) {
    const Column& column = columns.all[index];
    if (column.name.empty() && column.example.empty()) continue;
    if (listed.size() == most_columns_listed) return fmt::format("{} and more", fmt::join(listed, ", "));
    listed.push_back(column.name.empty() ? fmt::format("{} ({})", index + 1, column.example)
                                         : quote(column.name));
  }
  return listed.empty() ? "none" : fmt::format("{}", fmt::join(listed, ", "));
}

// The columns with text. If just two hold anything, they count even without letters.
std::vector<std::size_t> text_columns(const Columns& columns) {
  std::vector<std::size_t> with_text;
  std::vector<std::size_t> filled;
  for (std::size_t index = 0; index < columns.all.size(); ++index) {
    const Column& column = columns.all[index];
    if (column.holds_text()) with_text.push_back(index);
    if (!column.example.empty()) filled.push_back(index);
  }
  return with_text.empty() && filled.size() == 2 ? filled : with_text;
}

class ColumnChooser {
 public:
  ColumnChooser(const Columns& columns, const CorpusRequest& request, const LabelReader& labels)
      : columns_(columns), request_(request), labels_(labels) {}

  [[nodiscard]] ChosenColumns choose() const {
    const Wish source_wish{"source", Role::source, request_.corpus.source_column, request_.source_language};
    const Wish target_wish{"target", Role::target, request_.corpus.target_column, request_.target_language};
    std::optional<std::size_t> source = find(source_wish);
    std::optional<std::size_t> target = find(target_wish);
    if (source && source == target) {
      refuse(fmt::format("the source and the target are the same {}", noun_of(columns_.kind)));
    }
    std::vector<std::size_t> left = text_columns(columns_);
    std::erase_if(left, [&](std::size_t index) { return index == source || index == target; });
    if (!source && !target && left.size() == 2 && columns_.kind == Columns::Kind::column) {
      source = left[0];
      target = left[1];
    } else if (source.has_value() != target.has_value() && left.size() == 1) {
      (source ? target : source) = left[0];
    }
    if (!source || !target) {
      const std::string_view sides = source ? "target" : target ? "source" : "source and which the target";
      refuse(fmt::format("nothing tells which {} is the {}", noun_of(columns_.kind), sides));
    }
    require_language(source_wish, *source);
    require_language(target_wish, *target);
    return {*source,
            *target,
            {fmt::format("{}s {} and {}", noun_of(columns_.kind), title_of(*source), title_of(*target)),
             doubt_about(*source, *target)}};
  }

 private:
  struct Wish {
    std::string_view side;
    Role role;
    std::string_view column;
    std::string_view language;
  };

  [[nodiscard]] std::string title_of(std::size_t index) const {
    const std::string& name = columns_.all[index].name;
    return name.empty() ? std::to_string(index + 1) : quote(name);
  }

  // Sentences that are not read may be the better translation, unless they are in another language.
  [[nodiscard]] std::optional<Diagnostic> doubt_about(std::size_t source, std::size_t target) const {
    if (!request_.corpus.target_column.empty()) return std::nullopt;
    for (const std::size_t index : text_columns(columns_)) {
      const std::string language = label_at(index).language;
      const bool is_foreign =
          !language.empty() && language != label_at(source).language && language != label_at(target).language;
      const Column& column = columns_.all[index];
      if (index == source || index == target || is_foreign || 2 * column.bytes < columns_.all[target].bytes)
        continue;
      const std::string key = request_.key("target_column");
      return Diagnostic::note("unused-column",
                              fmt::format("in {}, {} {} holds text that is not read", request_.corpus.path,
                                          noun_of(columns_.kind), title_of(index)))
          .at(columns_.place, fmt::format("the target is {}, which starts with {}", title_of(target),
                                          columns_.all[target].example))
          .at(columns_.place, fmt::format("{} starts with {}", title_of(index), column.example))
          .fixed_by(fmt::format("set {} to the one that you mean", key),
                    {key + "=" + selector_of(columns_, index)});
    }
    return std::nullopt;
  }

  [[nodiscard]] Label label_at(std::size_t index) const {
    const std::string_view name = columns_.all[index].name;
    // In a Hugging Face record, "translation" holds both sides.
    constexpr std::string_view holder = "translation.";
    return labels_.read(name.starts_with(holder) ? name.substr(holder.size()) : name);
  }

  // The one column with the highest score above zero.
  [[nodiscard]] std::optional<std::size_t> best(const Wish& wish, const auto& score_of) const {
    std::vector<int> scores(columns_.all.size());
    for (std::size_t index = 0; index < scores.size(); ++index) scores[index] = score_of(index);
    const auto highest = std::ranges::max_element(scores);
    if (highest == scores.end() || *highest == 0) return std::nullopt;
    if (std::ranges::count(scores, *highest) > 1) {
      refuse(fmt::format("more than one {} could be the {}", noun_of(columns_.kind), wish.side));
    }
    return highest - scores.begin();
  }

  [[nodiscard]] std::optional<std::size_t> find(const Wish& wish) const {
    if (!wish.column.empty()) return find_named(wish);
    const Label language = labels_.read_tag(wish.language);
    return best(wish, [&](std::size_t index) {
      const Column& column = columns_.all[index];
      if (column.wordless > column.worded) return 0;
      const Label label = label_at(index);
      return 2 * language_fit(label, language) + (label.role == wish.role ? 1 : 0);
    });
  }

  [[nodiscard]] std::size_t find_named(const Wish& wish) const {
    const std::string wanted = lower_case(wish.column);
    const Label language = labels_.read(wish.column);
    const std::optional<std::size_t> found = best(wish, [&](std::size_t index) {
      const std::string name = lower_case(columns_.all[index].name);
      if (columns_.kind == Columns::Kind::column && wanted == std::to_string(index + 1)) return 6;
      if (columns_.all[index].name == wish.column) return 5;
      if (name == wanted) return 4;
      return name.ends_with("." + wanted) ? 3 : language_fit(label_at(index), language);
    });
    if (!found) refuse(fmt::format("there is no {} {}", noun_of(columns_.kind), quote(wish.column)));
    return *found;
  }

  // A column that was only left over must not be labelled as another language.
  void require_language(const Wish& wish, std::size_t index) const {
    const Label wanted = labels_.read_tag(wish.language);
    const Label found = label_at(index);
    if (!wish.column.empty() || wanted.language.empty() || found.language.empty()) return;
    if (language_fit(found, wanted) > 0) return;
    refuse(fmt::format("no {} matches the {} language, {}", noun_of(columns_.kind), wish.side,
                       quote(wish.language)));
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(unsettled_columns(columns_, request_, labels_, problem));
  }

  const Columns& columns_;
  const CorpusRequest& request_;
  const LabelReader& labels_;
};

}  // namespace

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char byte) { return byte >= 0x80 || std::isalpha(byte) != 0; });
}

void Column::note(std::string_view value) {
  if (value.empty()) return;
  if (example.empty()) example = quote(value);
  bytes += std::ssize(value);
  ++(has_letter(value) ? worded : wordless);
}

ChosenColumns choose_columns(const Columns& columns, const CorpusRequest& request,
                             const LabelReader& labels) {
  return ColumnChooser(columns, request, labels).choose();
}

Diagnostic unsettled_columns(const Columns& columns, const CorpusRequest& request, const LabelReader& labels,
                             const std::string& problem) {
  Diagnostic found =
      Diagnostic::error("ambiguous-columns", fmt::format("in {}, {}", request.corpus.path, problem))
          .at(columns.place, fmt::format("{}s found: {}", noun_of(columns.kind), list_columns(columns)));
  const auto cite = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) found = found.at(request.origins.of(key), "is " + quote(value));
  };
  const std::string source_key = request.key("source_column");
  const std::string target_key = request.key("target_column");
  cite(source_key, request.corpus.source_column);
  cite(target_key, request.corpus.target_column);
  cite("data.source_language", request.source_language);
  cite("data.target_language", request.target_language);

  std::vector<std::size_t> candidates = text_columns(columns);
  if (candidates.size() < 2) return found.fixed_by("give a file that holds both the source and the target");
  // Columns of codes and categories are far shorter than those of sentences.
  std::vector<std::size_t> by_size = candidates;
  const auto bytes_of = [&](std::size_t index) { return columns.all[index].bytes; };
  std::ranges::sort(by_size, std::ranges::greater(), bytes_of);
  std::erase_if(candidates, [&](std::size_t index) { return 4 * bytes_of(index) < bytes_of(by_size[1]); });
  // The suggestion keeps to the languages that are named, and never pairs two kinds of one language.
  const auto label_of = [&](std::size_t index) { return labels.read(columns.all[index].name); };
  const auto take = [&](const std::string& wanted, const std::string& taken) {
    const auto best = std::ranges::max_element(candidates, {}, [&](std::size_t index) {
      return std::pair(language_fit(label_of(index), labels.read_tag(wanted)),
                       taken.empty() || label_of(index).language != taken);
    });
    const std::size_t index = *best;
    candidates.erase(best);
    return index;
  };
  const std::size_t source_index =
      take(request.source_language, labels.read_tag(request.target_language).language);
  const std::string source = selector_of(columns, source_index);
  const std::string target =
      selector_of(columns, take(request.target_language, label_of(source_index).language));
  return found.fixed_by(
      fmt::format("choose with {} and {}, such as {} and {}; named languages also answer to "
                  "data.source_language and data.target_language",
                  source_key, target_key, quote(source), quote(target)),
      {source_key + "=" + source, target_key + "=" + target});
}

}  // namespace verto::data
