#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>
#include <numeric>

#include "common/machine.h"
#include "search/beam.h"
#include "search/sentence_queue.h"

namespace verto::search {
namespace {

class SearchProgress {
 public:
  SearchProgress(std::span<const SearchInput> inputs, const ShareDone& listener) : listener_(listener) {
    for (const SearchInput& input : inputs) all_tokens_ += static_cast<double>(input.source.size());
  }

  void add(const SearchInput& done) {
    if (!listener_) return;
    const std::scoped_lock lock(mutex_);
    tokens_done_ += static_cast<double>(done.source.size());
    listener_(std::min(tokens_done_ / all_tokens_, 1.0));  // a sentence may be tried twice
  }

 private:
  const ShareDone& listener_;
  std::mutex mutex_;
  double all_tokens_ = 0;
  double tokens_done_ = 0;
};

// What the workers of one search share.
struct SearchJob {
  const InferenceBackend& backend;
  std::span<const SearchInput> inputs;
  const OutputRules& rules;
  const SearchPlan& plan;
  bool starts_visibly = false;
  std::int64_t batch_sentences = 0;
  SentenceQueue& queue;
  std::span<Ranking> results;
  SearchProgress& progress;
};

int candidates_wanted(const SearchPlan& plan, std::int64_t vocabulary) {
  // One more than the beam, since one candidate of each row may be the end.
  if (!plan.sampling) return static_cast<int>(std::min(plan.beam + 1, vocabulary));
  const std::int64_t top_k = plan.sampling->top_k.value_or(vocabulary);
  return top_k < vocabulary ? static_cast<int>(top_k) : every_token;
}

class SearchWorker {
 public:
  explicit SearchWorker(const SearchJob& job) : job_(job) {}

  void run() {
    const int count = candidates_wanted(job_.plan, job_.rules.vocabulary);
    for (admit(); !active_.empty(); admit()) {
      rows_.clear();
      for (Active& active : active_) active.beam.append_rows(rows_);
      const std::vector<Candidate> candidates = decoding_->step(rows_, count, job_.rules.excluded);
      const std::size_t places = count == every_token ? job_.rules.vocabulary : count;
      std::span<const Candidate> wanted = std::span(candidates).subspan(rows_.size() * places);
      active_.remove_if([&](Active& active) {
        active.beam.advance(candidates, places, wanted);
        if (!active.beam.is_done()) return false;
        job_.results[active.index] = active.beam.take_ranking();
        job_.progress.add(job_.inputs[active.index]);
        tokens_ -= std::ssize(job_.inputs[active.index].source);
        return true;
      });
    }
  }

 private:
  struct Active {
    std::size_t index;  // of its input
    Beam beam;
  };

  void admit() {
    auto* refillable = dynamic_cast<RefillableDecoding*>(decoding_.get());
    const std::int64_t free_places = job_.batch_sentences - std::ssize(active_);
    const std::int64_t free_tokens = job_.plan.batch_tokens - tokens_;
    // Sentences join a quarter of a batch at a time, so that the encoder too has enough rows.
    const bool has_room =
        4 * free_places >= job_.batch_sentences && 4 * free_tokens >= job_.plan.batch_tokens;
    if (!active_.empty() && (refillable == nullptr || !has_room)) return;

    std::vector<TokenIds> sources;
    const std::size_t first_row = refillable != nullptr ? rows_.size() : 0;
    for (const std::size_t index : job_.queue.take(free_places, free_tokens, active_.empty())) {
      const SearchInput& input = job_.inputs[index];
      const auto row = static_cast<std::int32_t>(first_row + sources.size());
      active_.push_back({index, Beam(row, input, job_.rules, job_.plan, job_.starts_visibly)});
      tokens_ += std::ssize(sources.emplace_back(input.source));
    }
    if (sources.empty()) return;
    if (refillable != nullptr) {
      refillable->add(sources);
    } else {
      decoding_.reset();  // before the next one takes its memory
      decoding_ = job_.backend.start(sources);
    }
  }

  const SearchJob& job_;
  std::unique_ptr<Decoding> decoding_;
  std::list<Active> active_;
  std::int64_t tokens_ = 0;       // of their sources
  std::vector<DecoderRow> rows_;  // of the last step
};

std::int64_t batch_sentences(const BatchHints& hints, const SearchPlan& plan, std::int64_t waiting) {
  const std::int64_t fitting = std::max<std::int64_t>(hints.rows / plan.beam, 1);
  if (hints.workers == 1) return fitting;
  // Two turns each, or the worker that took the longest sentences would finish alone.
  const std::int64_t turns = 2 * static_cast<std::int64_t>(hints.workers);
  return std::min(fitting, (waiting + turns - 1) / turns);
}

}  // namespace

double normalized_score(double log_probability, std::int64_t length, double length_penalty) {
  return log_probability / std::pow(static_cast<double>(length), length_penalty);
}

std::vector<Ranking> beam_search(const InferenceBackend& backend, std::span<const SearchInput> inputs,
                                 const OutputRules& rules, const SearchPlan& plan) {
  const BatchHints hints = backend.hints();
  std::vector<Ranking> results(inputs.size());
  std::vector<std::size_t> waiting(inputs.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  SearchProgress progress(inputs, plan.on_progress);

  // Sound translations often start with a lone space or a byte, so those are barred only on a second try,
  // for the sentences on which the model wrote nothing but blanks.
  for (const bool starts_visibly : {false, true}) {
    if (waiting.empty()) break;
    SentenceQueue queue(inputs, waiting);
    const SearchJob job{backend, inputs,         rules,
                        plan,    starts_visibly, batch_sentences(hints, plan, std::ssize(waiting)),
                        queue,   results,        progress};
    parallel_for(std::min<std::size_t>(hints.workers, waiting.size()), hints.workers,
                 [&](std::size_t) { SearchWorker(job).run(); });
    std::erase_if(waiting, [&](std::size_t index) { return !results[index].front().tokens.empty(); });
  }
  return results;
}

}  // namespace verto::search
