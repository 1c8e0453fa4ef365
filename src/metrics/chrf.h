#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace verto::metrics {

// Corpus chrF2 on character n-grams up to 6, without white space, as sacreBLEU 2 computes it.
class Chrf {
 public:
  explicit Chrf(bool lowercase = false) : lowercase_(lowercase) {}

  // One line, with at least one reference. The one that scores best counts.
  void add(std::string_view hypothesis, std::span<const std::string> references);

  [[nodiscard]] double score() const { return f_score(counts_); }  // 0 to 100
  [[nodiscard]] std::string signature() const;

 private:
  struct OrderCounts {
    std::int64_t hypothesis = 0;
    std::int64_t reference = 0;
    std::int64_t matches = 0;
  };
  using Counts = std::array<OrderCounts, 6>;

  static Counts compare(std::u32string_view hypothesis, std::u32string_view reference);
  static double f_score(const Counts& counts);

  bool lowercase_;
  Counts counts_;
  std::size_t references_ = 0;
};

// With one reference for each hypothesis.
double corpus_chrf(std::span<const std::string> hypotheses, std::span<const std::string> references);

}  // namespace verto::metrics
