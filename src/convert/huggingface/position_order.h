#pragma once

#include "model/model_folder.h"

namespace verto::convert::huggingface {

// Reorders the width of a model with interleaved positions, so that it computes the same with halves.
void put_positions_in_halves(model::Model& model);

}  // namespace verto::convert::huggingface
