#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "common/findings.h"
#include "data/filters/drops.h"
#include "data/formats/text_pair.h"

namespace verto::data {

// Watches every pair of one corpus go by, in order and in bounded memory, and says what is wrong with the
// text as a whole.
class CorpusSurvey {
 public:
  explicit CorpusSurvey(CorpusNames names);
  CorpusSurvey(CorpusSurvey&& other) noexcept;
  CorpusSurvey& operator=(CorpusSurvey&& other) noexcept;
  ~CorpusSurvey();

  // Returns judge_text(pair).
  std::optional<DropReason> add(const TextPair& pair);

  // A wrong encoding, text in pieces, tags written as text, sides that slip out of step, and sides that are
  // the same text.
  void report(Findings& findings) const;

  [[nodiscard]] const CorpusNames& names() const;
  [[nodiscard]] const DropCounts& counts() const;  // by judge_text alone

  // Of the pairs that judge_text keeps, in order: the same in whatever form they were saved.
  [[nodiscard]] std::string content_hash() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace verto::data
