#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "corpus/drops.h"
#include "shards/manifest.h"
#include "tokenizer/tokenizer.h"

namespace verto {

// Validation pairs are held in memory and translated at every validation. Real sets have a few thousand.
inline constexpr std::int64_t max_validation_pairs = 200'000;
inline constexpr std::int64_t max_validation_bytes = 100'000'000;

// data.max_length does not apply to validation pairs, or scores would depend on it.
inline constexpr std::int64_t max_validation_length = 1024;

// The pairs of data.valid, or those held out, with any that are dropped.
class ValidationPairs {
 public:
  // Returns false, and adds nothing, past the limits.
  bool add(const TextPair& pair, const CorpusNames& corpus, std::optional<DropReason> verdict = {});

  // Drops what the tokenizers make empty or too long, and fills in the figures on validation.
  void measure(const TokenizerPair& tokenizers, DataFigures& figures);

  // Writes the text, and valid.dropped.tsv if any pair is dropped, into a shards folder.
  [[nodiscard]] ValidationRecord write(const std::filesystem::path& folder) const;

 private:
  struct Entry {
    std::string source;
    std::string target;
    std::string file;
    std::int64_t line = 0;
    std::optional<DropReason> verdict;
  };

  std::vector<Entry> entries_;
  std::int64_t bytes_ = 0;
};

}  // namespace verto
