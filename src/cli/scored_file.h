#pragma once

#include <cstdint>
#include <string>

#include "common/findings.h"
#include "common/io/encoding_check.h"
#include "metrics/unspaced_text.h"
#include "tokenizer/pieces.h"

namespace verto::cli {

// One file of translations or references, and what could make its scores meaningless.
class ScoredFile {
 public:
  // `path` is "-" for standard input. Refuses a kind of file that is not one translation a line.
  ScoredFile(const std::string& path, std::string name);

  // The text to score: the line itself, or that of a record which `translate --format jsonl` wrote.
  std::string add(const std::string& line, std::int64_t number);

  [[nodiscard]] metrics::BleuTokenizer fitting_tokenizer() const {
    return script_.needed_tokenizer().value_or(metrics::BleuTokenizer::mteval_13a);
  }

  void check_text(Findings& findings) const;
  void check_tokenizer(metrics::BleuTokenizer used, Findings& findings) const;
  // For a hypothesis that was tokenized or lower-cased where the reference was not, or the other way round.
  void compare_with(const ScoredFile& reference, metrics::BleuTokenizer used, bool ignores_case,
                    Findings& findings) const;

 private:
  [[nodiscard]] bool is_tokenized() const;

  std::string name_;
  bool holds_records_ = false;
  tokenizer::PieceCensus pieces_;
  metrics::UnspacedText script_;
  EncodingCheck encoding_;
  std::int64_t lines_ = 0;
  std::int64_t spaced_stops_ = 0;  // lines that end with " ."
  std::int64_t with_capitals_ = 0;
};

}  // namespace verto::cli
