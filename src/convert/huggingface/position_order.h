#pragma once

#include "model/model_folder.h"

namespace verto::huggingface {

// Reorders the width of a model with interleaved positions, so that it computes the same with halves.
void put_positions_in_halves(Model& model);

}  // namespace verto::huggingface
