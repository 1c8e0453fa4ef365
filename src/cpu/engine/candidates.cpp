#include "cpu/engine/candidates.h"

#include <algorithm>
#include <bit>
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

// The ids of some logits: those listed, in rising order, or else a stretch of the vocabulary.
struct Tokens {
  std::size_t first = 0;
  std::size_t size = 0;
  const TokenId* listed = nullptr;

  [[nodiscard]] TokenId at(std::size_t index) const {
    return listed != nullptr ? listed[index] : static_cast<TokenId>(first + index);
  }
  // `size` or more, if a stretch lacks it. A list never does.
  [[nodiscard]] std::size_t index_of(TokenId token) const {
    if (listed == nullptr) return static_cast<std::size_t>(token) - first;
    return std::lower_bound(listed, listed + size, token) - listed;
  }
};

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

  void take(const InferenceKernels& kernels, const float* logits, Tokens tokens) {
    const LogitSummary stretch = kernels.summarize(logits, tokens.size);
    add_to_softmax(stretch);
    const auto pick = [&](TokenId token, search::Candidate& place) {
      if (const std::size_t index = tokens.index_of(token); index < tokens.size)
        place = {token, logits[index]};
    };
    for (std::size_t index = 0; index < wanted_.size(); ++index) pick(row_.wanted[index], wanted_[index]);
    if (row_.forced) {
      pick(*row_.forced, candidates_.front());
    } else if (wants_all_) {
      for (std::size_t index = 0; index < tokens.size; ++index)
        candidates_[tokens.at(index)] = {tokens.at(index), logits[index]};
    } else if (stretch.maximum > threshold()) {
      keep_best(kernels, logits, tokens);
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

  void keep_best(const InferenceKernels& kernels, const float* logits, Tokens tokens) {
    for (std::size_t index = 0;
         (index = kernels.find_above(logits, index, tokens.size, threshold())) < tokens.size; ++index) {
      const TokenId token = tokens.at(index);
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

CandidateFinder::CandidateFinder(const EngineModel& model, ForwardPass& pass)
    : model_(model),
      pass_(pass),
      vocabulary_(model.weights().architecture().target_vocab),
      set_(vocabulary_) {}

TokenIds CandidateFinder::shortlist_for(const TokenIds& source) {
  set_.add(model_.shortlist()->common);
  for (const TokenId id : source) set_.add(model_.shortlist()->by_source[id]);
  set_.move_to(listed_);
  return listed_;
}

void CandidateFinder::find(std::span<const search::DecoderRow> rows,
                           std::span<const TokenIds* const> shortlists, std::span<const TokenId> excluded,
                           std::span<search::Candidate>& answer) {
  const InferenceKernels& kernels = model_.weights().kernels();
  std::vector<Selection> selections;
  selections.reserve(rows.size());
  for (const search::DecoderRow& row : rows) {
    const std::size_t offered = row.offered(vocabulary_);
    selections.emplace_back(row, excluded, answer.first(offered), answer.subspan(offered, row.wanted.size()));
    answer = answer.subspan(offered + row.wanted.size());
  }

  // Logits are made a stretch at a time, and the softmax and the selection take what they need while it is in
  // cache.
  const std::int64_t unlisted = std::ranges::count(shortlists, nullptr);
  for (std::size_t first = 0; first < vocabulary_ && unlisted > 0; first += stretch_size) {
    const std::size_t size = std::min(stretch_size, vocabulary_ - first);
    const FloatRows logits = pass_.logits(first, size);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (shortlists[row] == nullptr) selections[row].take(kernels, logits[row], {first, size});
    }
  }
  if (model_.first_pass() != nullptr && unlisted < std::ssize(rows)) run_first_pass(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (shortlists[row] == nullptr) continue;
    const std::span<const TokenId> ids = tokens_to_score(row, rows[row], *shortlists[row]);
    selections[row].take(kernels, pass_.listed_logits(row, ids), {0, ids.size(), ids.data()});
  }
  for (Selection& selection : selections) selection.finish();
}

void CandidateFinder::run_first_pass(std::size_t rows) {
  constexpr std::size_t classes = FirstPass::classes;
  const FirstPass& first_pass = *model_.first_pass();
  // Lower than any estimate, with a label that no id has.
  highest_.assign(rows * 2 * classes, std::numeric_limits<float>::lowest());
  pass_.begin_estimates();
  for (std::uint32_t lap = 0; lap < first_pass.laps(); ++lap) {
    const FloatRows estimates = pass_.estimates(lap * classes, classes);
    for (std::size_t row = 0; row < rows; ++row) {
      float* highest = &highest_[row * 2 * classes];
      model_.weights().kernels().keep_two_highest(highest, highest + classes, estimates[row], classes, lap,
                                                  first_pass.lap_mask());
    }
  }
}

std::span<const TokenId> CandidateFinder::tokens_to_score(std::size_t index, const search::DecoderRow& row,
                                                          const TokenIds& shortlist) {
  const FirstPass* first_pass = model_.first_pass();
  if (first_pass == nullptr && !row.forced && row.wanted.empty()) return shortlist;
  set_.add(shortlist);
  set_.add(row.wanted);
  if (row.forced) set_.add(*row.forced);
  constexpr std::size_t classes = FirstPass::classes;
  for (std::size_t place = 0; place < 2 * classes && first_pass != nullptr; ++place) {
    const std::uint32_t lap =
        std::bit_cast<std::uint32_t>(highest_[(index * 2 * classes) + place]) & first_pass->lap_mask();
    if (const std::size_t id = (lap * classes) + (place % classes); id < vocabulary_)
      set_.add(static_cast<TokenId>(id));
  }
  set_.move_to(listed_);
  return listed_;
}

}  // namespace verto::cpu
