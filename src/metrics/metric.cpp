#include "metrics/metric.h"

#include <fmt/format.h>
#include "verto/version.h"

namespace verto::metrics {

std::string Metric::signature(std::size_t references) const {
  return fmt::format("nrefs:{}|{}|version:verto-{}", references, settings, version());
}

double Metric::corpus_score(std::span<const std::string> hypotheses,
                            std::span<const std::string> references) const {
  Counts sum = count("", std::vector<std::string>(1));
  for (std::size_t line = 0; line < hypotheses.size(); ++line)
    sum += count(hypotheses[line], references.subspan(line, 1));
  return score(sum);
}

}  // namespace verto::metrics
