#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/findings.h"
#include "config/config.h"
#include "corpus/text_pair.h"
#include "shards/manifest.h"
#include "tokenizer/tokenizer.h"

namespace verto {

// One entry of data.train, or data.valid, and what has been learned about it so far.
struct Corpus {
  enum class Files { found, not_found, refused };

  CorpusOptions options;
  CorpusNames names;
  Files files = Files::found;  // opening one that is not found says why; a refused one must not be opened
  CorpusRecord record;         // its hashes and text identity are empty until they are known

  // The tokenizer whose pieces a side is written in, if it is.
  std::optional<Tokenizer> source_pieces;
  std::optional<Tokenizer> target_pieces;

  [[nodiscard]] std::vector<std::string> paths() const;  // in the order of record.files
  [[nodiscard]] bool is_known() const { return !record.text_identity.empty(); }

  // Takes the hashes of an earlier record if these are the same files, read the same way. Only a file with
  // a new modification time is read to find out.
  void recognize(const CorpusRecord& earlier);
};

struct Corpora {
  std::vector<Corpus> train;
  std::optional<Corpus> valid;

  [[nodiscard]] std::vector<Corpus*> all();
  [[nodiscard]] std::vector<const Corpus*> all() const;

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

}  // namespace verto
