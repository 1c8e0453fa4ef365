#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {

// The error for inputs that should have one line for each of the others'.
inline Diagnostic different_line_counts(const std::vector<std::pair<std::string, std::int64_t>>& counts) {
  Diagnostic error = Diagnostic::error("line-count-mismatch", "the texts differ in their number of lines");
  for (const auto& [name, lines] : counts) error = error.at(name, "has " + format_count(lines, "line"));
  return error.fixed_by("give texts of the same sentences, one on each line; blank lines count");
}

}  // namespace verto
