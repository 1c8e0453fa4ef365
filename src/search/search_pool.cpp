#include "search/search_pool.h"

#include <unistd.h>
#include <memory>
#include <thread>
#include "search/search_worker.h"

namespace verto::search {

struct SearchPool::Workers {
  explicit Workers(BatchHints hints) : queue(hints) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { queue.close(); }

  pid_t process = ::getpid();
  RequestQueue queue;
  std::vector<std::jthread> threads;
};

SearchPool::SearchPool(const InferenceBackend& backend, OutputRules rules)
    : backend_(backend), rules_(std::move(rules)) {}

SearchPool::~SearchPool() {
  if (const Workers* workers = workers_; workers != nullptr && workers->process == ::getpid()) delete workers;
}

// A child of fork() has none of its parent's threads, so it abandons their records and starts its own.
SearchPool::Workers& SearchPool::workers() {
  Workers* known = workers_;
  if (known != nullptr && known->process == ::getpid()) return *known;
  const BatchHints hints = backend_.hints();
  auto started = std::make_unique<Workers>(hints);
  for (int worker = 0; worker < hints.workers; ++worker)
    started->threads.emplace_back([this, &queue = started->queue] { work_on(queue, backend_, rules_); });
  return workers_.compare_exchange_strong(known, started.get()) ? *started.release() : *known;
}

std::vector<Ranking> SearchPool::search(std::span<const SearchInput> inputs, const SearchPlan& plan,
                                        const ShareDone& on_progress) {
  if (inputs.empty()) return {};
  RequestQueue& queue = workers().queue;
  Request request(inputs, plan);
  queue.add(request);
  try {
    while (const std::optional<double> share = queue.wait_for(request, std::chrono::milliseconds(50))) {
      if (on_progress) on_progress(*share);
    }
  } catch (...) {
    queue.remove(request);
    throw;
  }
  queue.remove(request);
  return request.take_results();
}

}  // namespace verto::search
