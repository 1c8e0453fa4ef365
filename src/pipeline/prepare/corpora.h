#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/findings.h"
#include "data/formats/text_pair.h"
#include "data/shards/manifest.h"
#include "pipeline/config/config.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

// What is read of a corpus, for people to see.
struct CorpusPreview {
  std::string columns;  // empty for two files
  std::string source;   // of its first usable pair
  std::string target;
};

// One entry of data.train, data.valid or data.test, and what has been learned about it so far.
struct Corpus {
  enum class Files { found, not_found, refused };

  data::CorpusOptions options;
  data::CorpusNames names;
  Files files = Files::found;  // opening one that is not found says why; a refused one must not be opened
  data::CorpusRecord record;   // its hashes and text identity are empty until they are known

  // The tokenizer whose pieces a side is written in, if it is.
  std::optional<tokenizer::Tokenizer> source_pieces;
  std::optional<tokenizer::Tokenizer> target_pieces;
  std::optional<std::array<tokenizer::Normalization, 2>>
      normalization;                // of source and target; unset keeps text as it is
  bool awaits_translation = false;  // its one side stands in for both
  CorpusPreview preview;

  [[nodiscard]] std::vector<std::string> paths() const;  // in the order of record.files
  [[nodiscard]] bool is_known() const { return !record.text_identity.empty(); }

  // Takes the hashes of an earlier record if these are the same bytes, read the same way. Only a file with
  // a new path or modification time is read to find out.
  void recognize(const data::CorpusRecord& earlier);
};

struct Corpora {
  std::vector<Corpus> train;
  std::vector<Corpus> valid;
  std::optional<Corpus> test;

  std::int64_t preparation = data::current_preparation;
  bool drops_overlap = true;  // no source of `valid` or `test` is trained on
  // Once a checkpoint depends on the shards, these are the sources that training does without. Any other that
  // it shares with `valid` or `test` is dropped there.
  std::optional<std::set<std::uint64_t>> settled_overlap;

  [[nodiscard]] std::vector<Corpus*> all();
  [[nodiscard]] std::vector<const Corpus*> all() const;

  [[nodiscard]] bool has_synthetic() const {
    return std::ranges::any_of(train, [](const Corpus& corpus) { return corpus.options.is_synthetic(); });
  }
  [[nodiscard]] bool are_found() const;

  // One hash of all the training text, or nothing while any of it is unknown.
  [[nodiscard]] std::optional<std::string> training_identity() const;
};

// Looks at the files without opening them, and refuses those that cannot be read twice.
Corpora find_corpora(const Config& config, Findings& findings);

// Hashes the files that have no hash yet.
void hash_corpora(Corpora& corpora, int threads);

// Throws if a file was written to since find_corpora.
void require_unchanged(const Corpora& corpora);

}  // namespace verto::pipeline
