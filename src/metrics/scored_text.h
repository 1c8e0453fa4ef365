#pragma once

#include <cstdint>
#include <string>

#include "common/findings.h"
#include "common/io/encoding_check.h"
#include "metrics/unspaced_text.h"
#include "tokenizer/pieces.h"

namespace verto::metrics {

// One set of translations or references, and what could make its scores meaningless.
class ScoredText {
 public:
  explicit ScoredText(std::string name) : name_(std::move(name)) {}

  void add(const std::string& text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t lines() const { return lines_; }
  [[nodiscard]] BleuTokenizer fitting_tokenizer() const {
    return script_.needed_tokenizer().value_or(BleuTokenizer::mteval_13a);
  }

  void check_text(Findings& findings) const;
  void check_tokenizer(BleuTokenizer used, Findings& findings) const;
  // For a hypothesis that was tokenized or lower-cased where the reference was not, or the other way round.
  void compare_with(const ScoredText& reference, BleuTokenizer used, bool ignores_case,
                    Findings& findings) const;

 private:
  [[nodiscard]] bool is_tokenized() const;

  std::string name_;

  tokenizer::PieceCensus pieces_;
  UnspacedText script_;
  EncodingCheck encoding_;
  std::int64_t lines_ = 0;
  std::int64_t spaced_stops_ = 0;  // lines that end with " ."
  std::int64_t with_capitals_ = 0;
};

}  // namespace verto::metrics
