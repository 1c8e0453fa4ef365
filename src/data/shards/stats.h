#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace verto::data {

// All lengths and token counts here are in pieces, without start or end markers.

struct LengthStats {
  std::int64_t median = 0;
  std::int64_t percentile_90 = 0;
  std::int64_t percentile_99 = 0;
  std::int64_t longest = 0;

  bool operator==(const LengthStats&) const = default;
};

// What one training corpus adds to the shards, each pair counted once whatever its `repeat`.
struct CorpusStats {
  std::int64_t pairs = 0;
  std::int64_t source_tokens = 0;
  std::int64_t target_tokens = 0;
  std::map<std::string, std::int64_t> left_out;  // its other pairs, by reason; "held_out" is one
  std::int64_t longest_read = 0;                 // on either side, before the limits on length

  bool operator==(const CorpusStats&) const = default;
};

// The kept sentences of one side in which the tokenizer has no piece for some character.
struct UnknownStats {
  std::int64_t sentences = 0;
  std::map<std::string, std::int64_t> characters;  // in how many of a sample of those each occurs

  bool operator==(const UnknownStats&) const = default;
};

// Of one validation set.
struct SetCounts {
  std::int64_t pairs = 0;
  std::map<std::string, std::int64_t> dropped;  // by reason

  bool operator==(const SetCounts&) const = default;
};

// Each pair that was read is kept, dropped or held out.
struct DataStats {
  std::vector<CorpusStats> corpora;             // in the order of data.train
  std::map<std::string, std::int64_t> dropped;  // training pairs, by reason
  std::int64_t held_out = 0;                    // training pairs set aside because data.valid is unset
  LengthStats source_lengths;                   // of the kept pairs
  LengthStats target_lengths;
  std::int64_t source_bytes = 0;  // of the kept pairs' text

  std::int64_t valid_pairs = 0;  // in all sets, whose text is stored end to end
  std::vector<SetCounts> valid_sets;
  std::int64_t valid_longest_source = 0;
  std::int64_t valid_longest_target = 0;

  std::int64_t held_for_test = 0;  // training pairs set aside because data.test is a number
  std::int64_t test_pairs = 0;
  std::map<std::string, std::int64_t> test_dropped;

  UnknownStats source_unknown;
  UnknownStats target_unknown;

  [[nodiscard]] CorpusStats kept() const;  // pairs and tokens, summed over the corpora
  [[nodiscard]] std::int64_t dropped_pairs() const;

  bool operator==(const DataStats&) const = default;
};

}  // namespace verto::data
