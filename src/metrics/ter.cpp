#include <fmt/format.h>
#include <cmath>
#include <tuple>
#include <utility>
#include "common/letter_case.h"
#include "metrics/metric.h"
#include "metrics/ngrams.h"

namespace verto::metrics {
namespace {

// TER is the fewest edits and moves of phrases that a greedy search finds. These limits and the order of
// preferences are Tercom's, as sacreBLEU has them; any others would give other scores.
constexpr int longest_phrase = 10;
constexpr int farthest_move = 50;
constexpr int band_radius = 25;
constexpr int most_trials = 1000;

// Levenshtein's table within a band around its diagonal.
class EditTable {
 public:
  // Which words are wrong on each side, and for each word of the reference, where the hypothesis is once that
  // is dealt with.
  struct Path {
    std::vector<bool> is_wrong;
    std::vector<bool> is_missed;
    std::vector<int> after;
  };

  EditTable(int rows, std::u32string_view reference) : reference_(reference), rows_(rows + 1) {
    const int columns = static_cast<int>(reference.size()) + 1;
    const double slope = rows == 0 ? 1 : static_cast<double>(reference.size()) / rows;
    const int radius = band_radius + (slope / 2 > band_radius ? static_cast<int>(std::ceil(slope / 2)) : 0);
    for (int row = 0; row <= rows; ++row) {
      const int centre = static_cast<int>(row * slope);
      rows_[row].first = std::max(centre - radius, 0);
      rows_[row].costs.resize((row == 0 || row == rows ? columns : std::min(centre + radius, columns)) -
                              rows_[row].first);
    }
    for (int column = 0; column < columns; ++column) rows_[0].costs[column] = column;
  }

  // The rows of a start that the last words shared are kept.
  int distance(const std::u32string& words) {
    for (auto row = static_cast<int>(std::ranges::mismatch(words, words_).in1 - words.begin()) + 1;
         row < std::ssize(rows_); ++row) {
      int column = rows_[row].first;
      for (int& cost : rows_[row].costs) {
        const int kept = column == 0
                             ? unreachable
                             : at(row - 1, column - 1) + (words[row - 1] == reference_[column - 1] ? 0 : 1);
        cost = std::min({kept, at(row - 1, column) + 1, at(row, column - 1) + 1});
        ++column;
      }
    }
    words_ = words;
    return rows_.back().costs.back();
  }

  // Of the last words given.
  [[nodiscard]] Path path() const {
    Path path{std::vector(words_.size(), true), std::vector(reference_.size(), true),
              std::vector<int>(reference_.size())};
    for (int row = static_cast<int>(words_.size()), column = static_cast<int>(reference_.size());
         column > 0;) {
      const bool differs = row == 0 || words_[row - 1] != reference_[column - 1];
      path.after[column - 1] = row;
      if (row > 0 && at(row, column) == at(row - 1, column - 1) + (differs ? 1 : 0)) {
        path.is_wrong[--row] = differs;
        path.is_missed[--column] = differs;
      } else {
        --(row > 0 && at(row, column) == at(row - 1, column) + 1 ? row : column);
      }
    }
    return path;
  }

 private:
  static constexpr int unreachable = 1 << 29;

  struct Row {
    int first = 0;  // column
    std::vector<int> costs;
  };

  [[nodiscard]] int at(int row, int column) const {
    const auto index = static_cast<std::size_t>(column - rows_[row].first);
    return index < rows_[row].costs.size() ? rows_[row].costs[index] : unreachable;
  }

  std::u32string_view reference_;
  std::u32string words_;
  std::vector<Row> rows_;
};

std::u32string with_phrase_moved(std::u32string words, int start, int length, int place) {
  const std::u32string phrase = words.substr(start, length);
  words.erase(start, length);
  return words.insert(std::min<std::size_t>(place > start + length ? place - length : place, words.size()),
                      phrase);
}

// Makes the move that saves the most edits, unless none saves any or the trials run out.
bool move_best_phrase(std::u32string& words, std::u32string_view reference, EditTable& table, int& trials) {
  const int before = table.distance(words);
  const EditTable::Path path = table.path();
  std::tuple<int, int, int, int> best{1, 0, 0,
                                      0};  // the saving, the length, and less the start and the place
  for (int start = 0; start < std::ssize(words); ++start) {
    for (int match = std::max(start - farthest_move, 0);
         match < std::ssize(reference) && match <= start + farthest_move; ++match) {
      bool has_wrong = false;
      bool has_missed = false;
      for (int length = 1; length <= longest_phrase && start + length <= std::ssize(words) &&
                           match + length <= std::ssize(reference) &&
                           words[start + length - 1] == reference[match + length - 1];
           ++length) {
        has_wrong = has_wrong || path.is_wrong[start + length - 1];
        has_missed = has_missed || path.is_missed[match + length - 1];
        if (!has_wrong || !has_missed || (start < path.after[match] && path.after[match] <= start + length))
          continue;
        for (int word = match - 1, last = -1; word < match + length; ++word) {
          const int place = word < 0 ? 0 : path.after[word];
          if (place == std::exchange(last, place)) continue;
          if (++trials >= most_trials) return false;
          best = std::max(best, {before - table.distance(with_phrase_moved(words, start, length, place)),
                                 length, -start, -place});
        }
      }
    }
  }
  const auto [saving, length, start, place] = best;
  if (length > 0) words = with_phrase_moved(words, -start, length, -place);
  return length > 0;
}

int count_edits(std::u32string words, std::u32string_view reference) {
  EditTable table(static_cast<int>(words.size()), reference);
  int moves = 0;
  for (int trials = 0; move_best_phrase(words, reference, table, trials);) ++moves;
  return moves + table.distance(words);
}

}  // namespace

// Its counts are the edits to the nearest reference, and the references' mean length.
Metric ter(BleuTokenizer tokenizer) {
  const auto count = [=](std::string_view hypothesis, std::span<const std::string> references) {
    WordNumbers numbers;
    const std::u32string words = numbers.of(split_words(lower_case(hypothesis), tokenizer));
    Counts counts{HUGE_VAL, 0};
    for (const std::string& reference : references) {
      const std::u32string wanted = numbers.of(split_words(lower_case(reference), tokenizer));
      counts[0] = std::min<double>(counts[0], count_edits(words, wanted));
      counts[1] += static_cast<double>(wanted.size()) / static_cast<double>(references.size());
    }
    return counts;
  };
  const auto score = [](const Counts& counts) {
    return 100 * (counts[1] > 0 ? counts[0] / counts[1] : std::min(counts[0], 1.0));
  };
  return {
      "TER",
      "ter",
      fmt::format("case:lc|tok:{}|norm:no|punct:yes|asian:no",
                  tokenizer == BleuTokenizer::none ? "tercom" : name_of(tokenizer, bleu_tokenizer_choices())),
      count,
      score,
      /*is_error_rate=*/true};
}

}  // namespace verto::metrics
