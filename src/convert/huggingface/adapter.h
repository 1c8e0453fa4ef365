#pragma once

#include "convert/huggingface/weight_files.h"

namespace verto::convert::huggingface {

// Applies a LoRA adapter, as PEFT saves it, to the model's tensors. Refuses by name any variant that a plain
// merge would get wrong.
void apply_adapter(const Repository& adapter, WeightFiles& files);

}  // namespace verto::convert::huggingface
