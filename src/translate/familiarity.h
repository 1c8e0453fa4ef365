#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/model_folder.h"
#include "translate/front_end.h"
#include "verto/diagnostic.h"

namespace verto::translate {

// Records in `profile` which pieces tell the two languages apart, from sample pairs such as the validation
// text. The other fields are left as they are.
void record_typical_pieces(model::TextProfile& profile, const tokenizer::TokenizerPair& tokenizers,
                           std::span<const std::string> sources, std::span<const std::string> targets);

// Compares a stretch of input with the text that a model was trained on.
class Familiarity {
 public:
  Familiarity(const tokenizer::Tokenizer& source, const model::ModelInfo& info)
      : tokenizer_(source), info_(info) {}

  void add(const SourceLine& line);
  void clear() { counts_ = {}; }

  [[nodiscard]] std::int64_t pieces() const { return counts_.pieces; }

  // A warning if the lines added are in another language or script. `origin` says where they are.
  [[nodiscard]] std::optional<Diagnostic> judge(const std::string& origin) const;

 private:
  struct Counts {
    std::int64_t bytes = 0;
    std::int64_t pieces = 0;
    std::int64_t unknown = 0;  // pieces that are a byte or the unknown id
    std::int64_t typical_of_source = 0;
    std::int64_t typical_of_target = 0;
  };

  [[nodiscard]] bool is_in_unseen_script() const;
  [[nodiscard]] bool splits_too_finely() const;
  [[nodiscard]] bool is_in_target_language() const;

  const tokenizer::Tokenizer& tokenizer_;
  const model::ModelInfo& info_;
  Counts counts_;
};

}  // namespace verto::translate
