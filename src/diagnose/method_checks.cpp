#include "diagnose/method_checks.h"

#include <fmt/format.h>

namespace verto {
namespace {

void check_consistency(const Config& config, Findings& findings) {
  const ModelOptions& model = config.model;
  const bool has_dropout = model.dropout > 0 || model.attention_dropout > 0 || model.activation_dropout > 0;
  if (config.train.consistency == 0 || has_dropout) return;
  findings.add(Diagnostic::error("consistency-needs-dropout",
                                 "without dropout, the two passes of the consistency loss would be the same")
                   .at(config.origins.of("train.consistency"), fmt::format("is {}", config.train.consistency))
                   .at(config.origins.of("model.dropout"), "is 0")
                   .fixed_by("raise model.dropout, or set train.consistency to 0", {"model.dropout=0.1"}));
}

}  // namespace

void check_methods(const Review& review, Findings& findings) {
  check_consistency(review.config, findings);
}

}  // namespace verto
