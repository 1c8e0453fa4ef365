#pragma once

#include <cstdint>
#include <memory>
#include <set>

#include "common/findings.h"
#include "data/formats/text_pair.h"

namespace verto::data {

// Compares `data.valid` or `data.test` with the training text: sources that occur in both, and languages the
// wrong way round. Give it every usable validation pair first, then every usable training pair.
class ValidationCheck {
 public:
  explicit ValidationCheck(CorpusNames valid);
  ValidationCheck(ValidationCheck&& other) noexcept;
  ValidationCheck& operator=(ValidationCheck&& other) noexcept;
  ~ValidationCheck();

  void add_validation(const TextPair& pair);
  void add_training(const TextPair& pair, const CorpusNames& corpus);

  // The hashes of its sources: all of them, or only those that training has too.
  [[nodiscard]] std::set<std::uint64_t> sources(bool only_shared) const;

  // `shared_are_dropped` says that no source will be left on both sides.
  void report(bool shared_are_dropped, Findings& findings) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace verto::data
