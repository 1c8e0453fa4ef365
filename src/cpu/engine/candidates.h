#pragma once

#include <span>
#include <vector>

#include "cpu/engine/forward_pass.h"
#include "cpu/engine/token_set.h"
#include "search/backend.h"

namespace verto::cpu {

// The output layer and the choice of the likeliest tokens, with one thread's working memory.
class CandidateFinder {
 public:
  CandidateFinder(const EngineModel& model, ForwardPass& pass);

  // What the model's shortlist allows for a sentence, in rising order.
  TokenIds shortlist_for(const TokenIds& source);

  // Fills the front of `answer` for these rows, as Decoding::step describes, from the pass's last decode(),
  // and takes that part off. `shortlists` is [rows], and null for a row that has the whole vocabulary.
  void find(std::span<const search::DecoderRow> rows, std::span<const TokenIds* const> shortlists,
            std::span<const TokenId> excluded, std::span<search::Candidate>& answer);

 private:
  void run_first_pass(std::size_t rows);
  std::span<const TokenId> tokens_to_score(std::size_t index, const search::DecoderRow& row,
                                           const TokenIds& shortlist);

  const EngineModel& model_;
  ForwardPass& pass_;
  std::size_t vocabulary_;
  TokenSet set_;
  TokenIds listed_;
  std::vector<float> highest_;  // [rows, 2, FirstPass::classes]
};

}  // namespace verto::cpu
