#include "server/metrics.h"

#include <fmt/format.h>
#include <unistd.h>
#include <fstream>

namespace verto::server {

void Metrics::count_request(const std::string& route, int status, double seconds) {
  const std::scoped_lock lock(mutex_);
  ++requests_[{route, status}];
  Durations& durations = durations_[route];
  ++durations.count;
  durations.seconds += seconds;
  for (std::size_t bucket = 0; bucket < bounds.size(); ++bucket)
    durations.within[bucket] += seconds <= bounds[bucket] ? 1 : 0;
}

std::string Metrics::text(std::int64_t connections, std::int64_t queued) const {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view type, std::string_view help) {
    text += fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
  };
  const auto add = [&](std::string_view name, std::int64_t value, std::string_view help) {
    declare(name, name.ends_with("_total") ? "counter" : "gauge", help);
    text += fmt::format("{} {}\n", name, value);
  };
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  add("process_resident_memory_bytes", pages * ::sysconf(_SC_PAGESIZE), "Resident memory.");
  add("verto_connections", connections, "Open connections.");
  add("verto_queued_requests", queued, "Requests that are being read or translated.");
  add("verto_texts_total", texts, "Texts, and passages of documents, that were translated.");
  add("verto_flagged_texts_total", flagged_texts, "Those of them that need a look.");
  add("verto_target_pieces_total", target_pieces, "Pieces that the models wrote.");

  const std::scoped_lock lock(mutex_);
  declare("verto_requests_total", "counter", "Requests that were answered.");
  for (const auto& [labels, count] : requests_)
    text += fmt::format("verto_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", labels.first,
                        labels.second, count);
  constexpr std::string_view name = "verto_request_duration_seconds";
  declare(name, "histogram", "From the first line of a request until its answer is ready.");
  for (const auto& [route, durations] : durations_) {
    for (std::size_t bucket = 0; bucket < bounds.size(); ++bucket)
      text += fmt::format("{}_bucket{{route=\"{}\",le=\"{}\"}} {}\n", name, route, bounds[bucket],
                          durations.within[bucket]);
    text += fmt::format(
        "{0}_bucket{{route=\"{1}\",le=\"+Inf\"}} {2}\n{0}_count{{route=\"{1}\"}} "
        "{2}\n{0}_sum{{route=\"{1}\"}} {3}\n",
        name, route, durations.count, durations.seconds);
  }
  return text;
}

}  // namespace verto::server
