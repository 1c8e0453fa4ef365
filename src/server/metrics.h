#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace verto::server {

// What /metrics shows. Labels come from a fixed set, never from a request.
class Metrics {
 public:
  void count_request(const std::string& route, int status, double seconds);

  // In Prometheus's text format.
  [[nodiscard]] std::string text(std::int64_t connections, std::int64_t queued) const;

  std::atomic<std::int64_t> texts = 0;
  std::atomic<std::int64_t> flagged_texts = 0;
  std::atomic<std::int64_t> target_pieces = 0;

 private:
  static constexpr std::array bounds{0.005, 0.01, 0.025, 0.05, 0.1,  0.25, 0.5,
                                     1.0,   2.5,  5.0,   10.0, 30.0, 120.0};

  struct Durations {
    std::array<std::int64_t, bounds.size()> within{};
    std::int64_t count = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, int>, std::int64_t> requests_;  // by route and status
  std::map<std::string, Durations> durations_;                    // by route
};

}  // namespace verto::server
