#pragma once

#include <string>
#include <vector>

#include "convert/huggingface/stated_model.h"

namespace verto::convert::huggingface {

// The marks that a family's tokenizer and prompts give. With `ends_with_language`, a source's code follows
// its end.
std::vector<model::LanguageMark> find_marks(const tokenizer::Tokenizer& tokenizer, Marking marking,
                                            const std::vector<Prompt>& prompts, bool ends_with_language);

// In T5's words, from each of the others and into it. Refuses a language that has no English name.
std::vector<Prompt> prompts_for(const std::string& language, const std::vector<std::string>& others);

}  // namespace verto::convert::huggingface
