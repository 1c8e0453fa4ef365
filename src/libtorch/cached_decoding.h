#pragma once

#include <vector>

#include "libtorch/transformer.h"
#include "search/backend.h"

namespace verto::libtorch {

// Decodes one position at a time. A sentence's hypotheses share one copy of its source keys and values.
class CachedDecoding : public search::Decoding {
 public:
  CachedDecoding(const Transformer& model, const Sentences& source, int threads);

  std::vector<search::Candidate> step(std::span<const search::DecoderRow> rows,
                                      std::span<const TokenId> excluded) override;

 private:
  // Drops the sentences that have no row left, and returns the rows grouped by sentence.
  Grouping follow_sentences(std::span<const search::DecoderRow> rows);
  // [rows, vocab]
  at::Tensor extend(std::span<const search::DecoderRow> rows);

  const Transformer& model_;
  int threads_;
  std::int64_t position_ = 0;
  std::vector<std::int64_t> sentence_of_row_;  // among the sentences still in source_
  std::vector<KeysAndValues> source_;          // by layer: [sentences, heads, source time, head]
  at::Tensor source_padding_;                  // [sentences, 1, 1, source time]
  std::vector<KeysAndValues> past_;            // by layer: [rows, heads, position, head]
};

}  // namespace verto::libtorch
