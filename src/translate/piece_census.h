#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "corpus/pieces.h"
#include "verto/diagnostic.h"

namespace verto {

// Judges by their share whether the lines of one input are in pieces.
class PieceCensus {
 public:
  void add(std::string_view line, std::int64_t number);

  // The error for the input called `name`, if it is in pieces. `message` says why that will not do.
  [[nodiscard]] std::optional<Diagnostic> refusal(const std::string& name, const std::string& message) const;

 private:
  std::int64_t lines_ = 0;  // that are not blank
  std::int64_t marked_ = 0;
  std::int64_t first_number_ = 0;
  std::string first_quoted_;
  PieceMarks first_marks_ = PieceMarks::none;
};

}  // namespace verto
