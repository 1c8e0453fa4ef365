#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>
#include "data/cleaning/words.h"

namespace verto::data {

// Which stems translate which, both ways: IBM Model 1 over the commonest stems of a sample.
class Lexicon {
 public:
  explicit Lexicon(std::span<const PairWords> sample);

  // For each side and stem, the log of how much likelier the other side makes it.
  using Evidence = std::array<std::vector<float>, 2>;
  [[nodiscard]] Evidence weigh(const PairWords& pair) const;
  // The log of the share of its uses in which the side's last stem is the last.
  [[nodiscard]] double log_chance_of_ending(const PairWords& pair, std::size_t side) const;

  // With a weight of -1 this takes a pair of the sample out, so that it cannot vouch for itself, and with 1
  // puts it back.
  void count(const PairWords& pair, float weight);
  // Frees what `count` needs.
  void forget_learning() { before_ = {}; }

 private:
  using Ids = std::array<std::vector<int>, 2>;  // 0 is any rare stem

  struct Counts {
    std::vector<std::array<float, 2>> links;  // [source stems, target stems]: by the side that is explained
    std::array<std::vector<float>, 2> explained;  // by each stem of a side: its links' sum
    std::array<std::vector<float>, 2> uses;
    std::array<std::vector<float>, 2> endings;
    std::array<double, 2> all_uses{};
  };

  [[nodiscard]] Ids ids_of(const PairWords& pair) const;
  [[nodiscard]] Counts no_counts() const;
  [[nodiscard]] std::size_t cell(std::size_t side, int own, int other) const;
  // Fills `chances` with that of the stem given each of `others`, and returns its chance given none.
  float explain(const Counts& counts, std::size_t side, int stem, const std::vector<int>& others,
                std::vector<float>& chances) const;

  std::array<std::unordered_map<std::uint64_t, int>, 2> ids_;
  Counts before_;  // the last round but one
  Counts counts_;
};

}  // namespace verto::data
