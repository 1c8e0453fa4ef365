#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/options.h"
#include "common/tokens.h"

namespace verto::data {

enum class CorpusFormat { tsv, csv, jsonl, tmx, xliff, po, tbx, xlsx };
enum class Separator : char { tab = '\t', comma = ',', semicolon = ';', pipe = '|' };

// One entry of `data.train`, `data.valid` or `data.test`: two line-aligned files, or one file that holds both
// sides.
struct CorpusOptions {
  std::string source;
  std::string target;
  std::string path;
  std::optional<CorpusFormat> format;
  std::string source_column;
  std::string target_column;
  std::optional<bool> header;
  std::optional<Separator> separator;
  std::optional<bool> quoted;
  std::string encoding;
  double repeat = 1;
  std::string tag;
  std::string name;
  std::string source_language;  // if not that of `data`
  std::string target_language;
  std::vector<std::string> translate_with;  // models that write the side which is not given
  std::optional<bool> hold_out;

  void declare(OptionSet& options);
  [[nodiscard]] bool is_synthetic() const { return !translate_with.empty(); }
  [[nodiscard]] bool is_never_scored() const { return is_synthetic() && !hold_out.value_or(false); }
};

struct DataOptions {
  std::vector<CorpusOptions> train;  // keys "data.train[0].source" and so on
  std::vector<CorpusOptions> valid;  // keys "data.valid.source", then "data.valid[1].source"
  std::optional<CorpusOptions> test;
  std::optional<std::int64_t> test_pairs;  // `data.test` as a number: that many are held out

  std::string source_language;
  std::string target_language;
  std::string encoding = "utf-8";
  std::int64_t max_length = 256;
  double max_length_ratio = 9;
  bool drop_duplicates = false;
  std::int64_t shard_pairs = 1'000'000;

  void declare(OptionSet& options);  // all but the corpora, which declare themselves

  [[nodiscard]] const std::string& language_of(const CorpusOptions& corpus, Side side) const;
};

}  // namespace verto::data
