#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/shards/shard.h"
#include "data/shards/stats.h"
#include "verto/diagnostic.h"

namespace verto::data {

// Each open shard is one mapping, of which Linux allows a process 65,530 by default.
inline constexpr std::size_t max_shards = 20'000;

// The rules that turn text into training pairs. Under the first, text was not normalized, and pairs that
// share a source with validation were kept. A run keeps the rules that it began with.
inline constexpr std::int64_t current_preparation = 2;

// A corpus file as it was read. Its hash is trusted while size and modification time stand.
struct FileStamp {
  std::string path;
  std::int64_t bytes = 0;
  std::int64_t modified = 0;  // nanoseconds since 1970
  std::string hash;

  bool operator==(const FileStamp&) const = default;
};

// Where a corpus came from.
struct CorpusRecord {
  std::vector<FileStamp> files;                // source and target, or the one that holds both
  std::map<std::string, std::string> reading;  // the settings that turn those files into pairs
  std::string text_identity;                   // a hash of its pairs as text: the same in any form

  bool operator==(const CorpusRecord&) const = default;
};

struct ShardRecord {
  std::int64_t pairs = 0;
  std::int64_t bytes = 0;
  std::string checksum;

  bool operator==(const ShardRecord&) const = default;
};

struct ValidationRecord {
  std::string source_checksum;
  std::string target_checksum;

  bool operator==(const ValidationRecord&) const = default;
};

// What shards/manifest.json says. It is written last, so a folder without one is unfinished.
struct Manifest {
  // A hash of the encoded pairs in order and of each corpus's count. Paths, forms and shard sizes are no
  // part.
  std::string data_identity;
  TokenizerStamp source_tokenizer;
  TokenizerStamp target_tokenizer;
  std::map<std::string, std::string> settings;  // of filters, shards and tokenizers, by full key
  std::vector<CorpusRecord> train;
  std::vector<CorpusRecord> valid;  // empty: validation pairs were held out
  DataStats stats;
  std::vector<ShardRecord> shards;  // shard N is the file shard_path(folder, N)
  ValidationRecord validation;
  std::vector<Diagnostic> diagnostics;  // of the checks on the text, whatever `allow` said

  // From version 2 on.
  std::int64_t preparation = 1;
  std::optional<CorpusRecord> test;
  std::optional<ValidationRecord> test_text;
  std::set<std::uint64_t> overlap;  // hashes of the sources that training lost to data.valid and data.test
};

// `folder` is a run's shards folder throughout.
std::filesystem::path manifest_path(const std::filesystem::path& folder);
std::filesystem::path shard_path(const std::filesystem::path& folder, std::size_t number);
std::filesystem::path dropped_path(const std::filesystem::path& folder);

// Throws Error unless the manifest is whole and agrees with itself.
Manifest read_manifest(const std::filesystem::path& folder);
void write_manifest(const std::filesystem::path& folder, const Manifest& manifest);

}  // namespace verto::data
