#include "cpu/engine/candidates.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace verto::cpu {
namespace {

// The softmax's sum is rounded once a stretch, so this is part of what the engine computes.
constexpr std::size_t stretch_size = 512;

bool is_likelier(const search::Candidate& a, const search::Candidate& b) {
  return a.log_probability > b.log_probability ||
         (a.log_probability == b.log_probability && a.token < b.token);
}

// One row's way through the vocabulary. Its candidates hold logits until finish().
class Selection {
 public:
  Selection(const search::DecoderRow& row, std::span<const TokenId> excluded,
            std::span<search::Candidate> candidates, std::span<search::Candidate> wanted)
      : row_(row),
        excluded_(excluded),
        wants_all_(row.count == search::every_token),
        candidates_(candidates),
        wanted_(wanted) {
    std::ranges::fill(candidates_, search::Candidate{});
  }

  void take(const InferenceKernels& kernels, const float* logits, std::size_t first, std::size_t size) {
    const LogitSummary stretch = kernels.summarize(logits, size);
    add_to_softmax(stretch);
    const auto pick = [&](TokenId token, search::Candidate& place) {
      const auto index = static_cast<std::size_t>(token);
      if (index >= first && index < first + size) place = {token, logits[index - first]};
    };
    for (std::size_t index = 0; index < wanted_.size(); ++index) pick(row_.wanted[index], wanted_[index]);
    if (row_.forced) {
      pick(*row_.forced, candidates_.front());
    } else if (wants_all_) {
      for (std::size_t index = 0; index < size; ++index)
        candidates_[first + index] = {static_cast<TokenId>(first + index), logits[index]};
    } else if (stretch.maximum > threshold()) {
      keep_best(kernels, logits, first, size);
    }
  }

  void finish() {
    if (!row_.forced && !wants_all_) std::ranges::sort_heap(candidates_, is_likelier);
    if (!row_.forced && wants_all_) {
      for (const TokenId id : excluded_) candidates_[id] = {};
      for (const TokenId id : row_.barred) candidates_[id] = {};
    }
    const float log_sum = std::log(softmax_.sum);
    for (const std::span<search::Candidate> some : {candidates_, wanted_}) {
      for (search::Candidate& candidate : some)
        candidate.log_probability = (candidate.log_probability - softmax_.maximum) - log_sum;
    }
  }

 private:
  void add_to_softmax(LogitSummary stretch) {
    if (stretch.maximum > softmax_.maximum) std::swap(stretch, softmax_);
    softmax_.sum += stretch.sum * std::exp(stretch.maximum - softmax_.maximum);
  }

  // The candidates are a heap with the least likely on top.
  [[nodiscard]] float threshold() const { return candidates_.front().log_probability; }

  void keep_best(const InferenceKernels& kernels, const float* logits, std::size_t first, std::size_t size) {
    for (std::size_t index = 0; (index = kernels.find_above(logits, index, size, threshold())) < size;
         ++index) {
      const auto token = static_cast<TokenId>(first + index);
      if (std::ranges::find(excluded_, token) != excluded_.end()) continue;
      if (std::ranges::find(row_.barred, token) != row_.barred.end()) continue;
      std::ranges::pop_heap(candidates_, is_likelier);
      candidates_.back() = {token, logits[index]};
      std::ranges::push_heap(candidates_, is_likelier);
    }
  }

  const search::DecoderRow& row_;
  std::span<const TokenId> excluded_;
  bool wants_all_;
  std::span<search::Candidate> candidates_;
  std::span<search::Candidate> wanted_;
  LogitSummary softmax_{.maximum = std::numeric_limits<float>::lowest()};
};

}  // namespace

void find_candidates(ForwardPass& pass, const EngineModel& model, std::span<const search::DecoderRow> rows,
                     std::span<const TokenId> excluded, std::span<search::Candidate>& answer) {
  const auto vocabulary = static_cast<std::size_t>(model.weights().architecture().target_vocab);
  std::vector<Selection> selections;
  selections.reserve(rows.size());
  for (const search::DecoderRow& row : rows) {
    const std::size_t offered = row.offered(vocabulary);
    selections.emplace_back(row, excluded, answer.first(offered), answer.subspan(offered, row.wanted.size()));
    answer = answer.subspan(offered + row.wanted.size());
  }

  for (std::size_t first = 0; first < vocabulary; first += stretch_size) {
    const std::size_t size = std::min(stretch_size, vocabulary - first);
    const FloatRows logits = pass.logits(first, size);
    for (std::size_t row = 0; row < rows.size(); ++row)
      selections[row].take(model.weights().kernels(), logits[row], first, size);
  }
  for (Selection& selection : selections) selection.finish();
}

}  // namespace verto::cpu
