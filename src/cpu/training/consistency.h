#pragma once

#include "cpu/training/matrix.h"
#include "cpu/training/runtime.h"
#include "data/batching/batch.h"

namespace verto::cpu {

// The batch followed by a copy of itself, which gets other dropout.
data::Batch twice(const data::Batch& batch);

// Between [2, tokens, width], as the decoder gives the states of such a batch, and [tokens, 2, width].
void interleave_passes(const Runtime& runtime, Matrix interleaved, Matrix halves);
void separate_passes(const Runtime& runtime, Matrix halves, Matrix interleaved);

}  // namespace verto::cpu
