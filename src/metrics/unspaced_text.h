#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "metrics/words.h"

namespace verto::metrics {

// Notices text in a script that puts no spaces between words, on which word BLEU means little.
class UnspacedText {
 public:
  void add(std::string_view line);

  // `zh` for Chinese and `char` for Japanese, Thai and the like, if such text prevails.
  [[nodiscard]] std::optional<BleuTokenizer> needed_tokenizer() const;
  [[nodiscard]] double share() const;  // of the letters

 private:
  std::int64_t letters_ = 0;
  std::int64_t han_ = 0;
  std::int64_t other_unspaced_ = 0;
};

// The tokenizer that suits these references: `13a` unless their script needs another.
BleuTokenizer fitting_bleu_tokenizer(std::span<const std::string> references);

}  // namespace verto::metrics
