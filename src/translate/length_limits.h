#pragma once

#include <cstdint>

#include "model/model_folder.h"

namespace verto::translate {

// What a model can be asked to read and write at once, in pieces.
class LengthLimits {
 public:
  // `positions` is the size of a learned table of them, or 0.
  explicit LengthLimits(const model::TextProfile& profile, std::int64_t positions = 0);

  // The longest source that the model was trained on.
  [[nodiscard]] std::int64_t trained() const { return trained_; }
  // The longest sentence that is kept whole. Somewhat past its training a model does better than cuts would.
  [[nodiscard]] std::int64_t sentence() const;
  // The longest text accepted where nothing may be split.
  [[nodiscard]] std::int64_t unsplit() const;
  // The cap on the translation of a source of this length.
  [[nodiscard]] std::int64_t output(std::int64_t source) const;

 private:
  std::int64_t room_;  // in that table, beside any markers
  std::int64_t trained_;
  std::int64_t max_length_;
  double length_ratio_;
};

}  // namespace verto::translate
