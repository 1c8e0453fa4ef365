#pragma once

#include <memory>

#include "base/findings.h"
#include "corpus/text_pair.h"

namespace verto {

// Compares `data.valid` with the training text: pairs that occur in both, and languages the wrong way
// round. Give it every usable validation pair first, then every usable training pair.
class ValidationCheck {
 public:
  explicit ValidationCheck(CorpusNames valid);
  ValidationCheck(ValidationCheck&& other) noexcept;
  ValidationCheck& operator=(ValidationCheck&& other) noexcept;
  ~ValidationCheck();

  void add_validation(const TextPair& pair);
  void add_training(const TextPair& pair, const CorpusNames& corpus);

  void report(Findings& findings) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace verto
