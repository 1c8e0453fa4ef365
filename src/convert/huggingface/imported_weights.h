#pragma once

#include <vector>

#include "convert/huggingface/imported_tokenizers.h"
#include "convert/huggingface/weight_files.h"

namespace verto::convert::huggingface {

// The weights as a model's flat buffer. `architecture` comes with Verto's sizes and ids, and is completed by
// what only the tensors show: the tying, the positions, a start of zeros, and ids that the bias bans.
std::vector<float> import_weights(const WeightFiles& files, const StatedModel& stated,
                                  const ImportedTokenizers& tokenizers, model::Architecture& architecture,
                                  Findings& findings);

}  // namespace verto::convert::huggingface
