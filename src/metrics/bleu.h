#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "metrics/words.h"

namespace verto::metrics {

inline constexpr std::size_t bleu_orders = 4;

struct BleuOptions {
  BleuTokenizer tokenizer = BleuTokenizer::mteval_13a;
  bool lowercase = false;
};

// Sums over a corpus. Arrays are by n-gram order, from 1.
struct BleuCounts {
  std::array<std::int64_t, bleu_orders> matches{};
  std::array<std::int64_t, bleu_orders> totals{};
  std::int64_t hypothesis_length = 0;
  std::int64_t reference_length = 0;
};

// Corpus BLEU with exponential smoothing, as sacreBLEU 2 computes it.
class Bleu {
 public:
  explicit Bleu(BleuOptions options = {}) : options_(options) {}

  // One line, with at least one reference. An empty reference counts as one of no words.
  void add(std::string_view hypothesis, std::span<const std::string> references);

  [[nodiscard]] double score() const;                                // 0 to 100
  [[nodiscard]] std::array<double, bleu_orders> precisions() const;  // smoothed percentages
  [[nodiscard]] double brevity_penalty() const;
  [[nodiscard]] const BleuCounts& counts() const { return counts_; }
  [[nodiscard]] std::string signature() const;

 private:
  BleuOptions options_;
  BleuCounts counts_;
  std::size_t references_ = 0;
};

// With one reference for each hypothesis.
double corpus_bleu(std::span<const std::string> hypotheses, std::span<const std::string> references,
                   BleuOptions options = {});

}  // namespace verto::metrics
