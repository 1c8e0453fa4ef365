#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>
#include "search/beam_search.h"

namespace verto::search {

// Is told the share of some work that is done, on the thread that asked for the work. Throwing cancels it.
using ShareDone = std::function<void(double)>;

// Long-lived workers on one backend, fed by one queue, so that the sentences of all callers share batches.
// Any number of threads may search at once. The backend must outlive it.
class SearchPool {
 public:
  SearchPool(const InferenceBackend& backend, OutputRules rules);
  SearchPool(const SearchPool&) = delete;
  SearchPool& operator=(const SearchPool&) = delete;
  ~SearchPool();

  // A ranking for each input, which depends neither on the other inputs nor on other callers. While this
  // waits, it calls `on_progress` twenty times a second.
  std::vector<Ranking> search(std::span<const SearchInput> inputs, const SearchPlan& plan,
                              const ShareDone& on_progress = {});

  [[nodiscard]] const OutputRules& rules() const { return rules_; }

 private:
  struct Workers;

  Workers& workers();

  const InferenceBackend& backend_;
  OutputRules rules_;
  std::atomic<Workers*> workers_ = nullptr;  // owned; started by the first search of each process
};

}  // namespace verto::search
