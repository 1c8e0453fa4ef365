#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/filters/drops.h"
#include "data/shards/manifest.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

// Validation pairs are held in memory and translated at every validation. Real sets have a few thousand.
inline constexpr std::int64_t max_validation_pairs = 200'000;
inline constexpr std::int64_t max_validation_bytes = 100'000'000;

// data.max_length does not apply to validation pairs, or scores would depend on it.
inline constexpr std::int64_t max_validation_length = 1024;

// The pairs of data.valid or data.test, or those held out, with any that are dropped.
class ValidationPairs {
 public:
  // Returns false, and adds nothing, past the limits.
  bool add(const data::TextPair& pair, const data::CorpusNames& corpus,
           std::optional<data::DropReason> verdict = {});

  void begin_next_set() { ++sets_; }

  void drop_sources(const std::set<std::uint64_t>& hashes);

  // Drops what the tokenizers make empty or too long, and counts.
  struct Counts {
    std::vector<data::SetCounts> sets;
    std::int64_t longest_source = 0;
    std::int64_t longest_target = 0;
  };
  Counts measure(const tokenizer::TokenizerPair& tokenizers);

  // Writes the text, and SET.dropped.tsv if any pair is dropped, into a shards folder.
  [[nodiscard]] data::ValidationRecord write(const std::filesystem::path& folder,
                                             const std::string& set) const;

 private:
  struct Entry {
    std::string source;
    std::string target;
    std::string file;
    std::int64_t line = 0;
    std::optional<data::DropReason> verdict;
    std::size_t set = 0;
  };

  std::vector<Entry> entries_;
  std::int64_t bytes_ = 0;
  std::size_t sets_ = 1;
};

// The pairs that a run is scored on. An unset part is not at hand, and is left as it is below.
struct ScoredPairs {
  std::optional<ValidationPairs> valid;
  std::optional<ValidationPairs> test;

  // Takes the parts that are unset here.
  void complete_with(ScoredPairs other);
  void measure(const tokenizer::TokenizerPair& tokenizers, data::DataStats& stats);
  void write(const std::filesystem::path& folder, data::Manifest& manifest) const;
};

}  // namespace verto::pipeline
