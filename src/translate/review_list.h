#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "verto/diagnostic.h"

namespace verto::translate {

// Counts the lines of one input that have flags.
class ReviewList {
 public:
  void add(const std::vector<std::string>& flags, std::int64_t line);
  // How many need a look, why and where. `unit` is what was counted, such as "line".
  [[nodiscard]] std::optional<Diagnostic> summary(const std::string& name, std::string_view unit) const;

  [[nodiscard]] std::int64_t all() const { return all_; }
  [[nodiscard]] std::int64_t flagged() const { return flagged_; }

 private:
  struct Flagged {
    std::int64_t count = 0;
    std::vector<std::int64_t> first_lines;
  };

  std::map<std::string, Flagged> by_flag_;
  std::int64_t all_ = 0;
  std::int64_t flagged_ = 0;
};

}  // namespace verto::translate
