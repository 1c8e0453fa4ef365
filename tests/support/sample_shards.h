#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "common/hash.h"
#include "common/random.h"
#include "data/shards/shard_set.h"
#include "data/shards/shard_writer.h"
#include "data/shards/validation_text.h"

namespace verto::testing {

// Sides of 0 to 11 ids below `vocab`.
inline std::vector<EncodedPair> random_pairs(std::int64_t count, std::int64_t vocab, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<EncodedPair> pairs(static_cast<std::size_t>(count));
  for (EncodedPair& pair : pairs) {
    for (TokenIds* side : {&pair.source, &pair.target}) {
      side->resize(random.below(12));
      for (TokenId& id : *side) id = static_cast<TokenId>(random.below(static_cast<std::uint64_t>(vocab)));
    }
  }
  return pairs;
}

// Writes a whole shards folder that holds `pairs` as one corpus.
inline Manifest write_sample_shards(const std::filesystem::path& folder,
                                    const std::vector<EncodedPair>& pairs, std::int64_t shard_pairs,
                                    std::int64_t vocab) {
  Manifest manifest{
      .data_identity = hash_bytes("data"),
      .source_tokenizer = {hash_bytes("source"), vocab},
      .target_tokenizer = {hash_bytes("target"), vocab},
      .settings = {{"data.max_length", "256"}},
      .train = {{{{"train.tsv", 1234, -5, hash_bytes("file")}}, {{"encoding", "utf-8"}}, hash_bytes("text")}},
      .stats = {.corpora = {{.pairs = std::ssize(pairs), .left_out = {{"empty", 2}}}},
                .dropped = {{"empty", 2}},
                .source_lengths = {1, 2, 3, 4},
                .valid_pairs = 2,
                .valid_sets = {{2}}},
      .diagnostics = {Diagnostic::warning("misaligned", "slips").at("a:3", "here").fixed_by("look")}};
  create_folder(folder);
  for (std::int64_t first = 0; first < std::ssize(pairs); first += shard_pairs) {
    ShardWriter writer(shard_path(folder, manifest.shards.size()), manifest.source_tokenizer,
                       manifest.target_tokenizer, first);
    for (std::int64_t number = first; number < std::min(first + shard_pairs, std::ssize(pairs)); ++number) {
      writer.add(pairs[number].source, pairs[number].target);
    }
    const ShardInfo info = writer.seal();
    writer.commit();
    manifest.shards.push_back({info.pairs, info.bytes, info.checksum});
  }
  manifest.validation = write_validation_text(folder, {{"one", "two"}, {"eins", "zwei"}});
  write_manifest(folder, manifest);
  return manifest;
}

inline std::vector<EncodedPair> read_all_pairs(const PairStore& store) {
  std::vector<EncodedPair> pairs(static_cast<std::size_t>(store.size()));
  for (std::int64_t number = 0; number < store.size(); ++number) store.read(number, pairs[number]);
  return pairs;
}

inline std::vector<EncodedPair> read_all_pairs(const std::filesystem::path& folder) {
  return read_all_pairs(ShardSet(folder, read_manifest(folder)));
}

}  // namespace verto::testing

namespace verto::data {

inline bool operator==(const EncodedPair& a, const EncodedPair& b) {
  return a.source == b.source && a.target == b.target;
}

}  // namespace verto::data
