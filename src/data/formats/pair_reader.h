#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/options.h"
#include "data/formats/text_pair.h"
#include "data/options.h"
#include "verto/diagnostic.h"

namespace verto::data {

// What is read of a file that holds both sides.
struct ColumnChoice {
  std::string description;          // `columns "en" and "de"`; empty for two files
  std::optional<Diagnostic> doubt;  // a note on other text that may have been meant
};

// Streams the pairs of one corpus, in any form.
class PairReader {
 public:
  PairReader() = default;
  PairReader(const PairReader&) = delete;
  PairReader& operator=(const PairReader&) = delete;
  virtual ~PairReader() = default;

  // Empty at the end. Throws Error for a malformed file, and at the end if two files differ in length.
  virtual std::optional<TextPair> next() = 0;

  [[nodiscard]] virtual std::optional<double> fraction_read() const = 0;  // unset for a pipe

  [[nodiscard]] const ColumnChoice& columns() const { return columns_; }

 protected:
  ColumnChoice columns_;
};

// `key` is "data.train[0]" or "data.valid". Throws Error, with the problems of both files.
std::unique_ptr<PairReader> open_corpus(const CorpusOptions& corpus, const DataOptions& data,
                                        const std::string& key, const Origins& origins);

CorpusNames corpus_names(const CorpusOptions& corpus, const DataOptions& data, const std::string& key,
                         const Origins& origins);

}  // namespace verto::data
