#pragma once

#include <span>
#include <string>

#include "bundle/model_folder.h"

namespace verto {

// Records in `profile` which pieces tell the two languages apart, from sample pairs such as the validation
// text. The other fields are left as they are.
void record_typical_pieces(TextProfile& profile, const TokenizerPair& tokenizers,
                           std::span<const std::string> sources, std::span<const std::string> targets);

}  // namespace verto
