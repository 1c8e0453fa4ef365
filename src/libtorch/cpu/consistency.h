#pragma once

#include "data/batching/batch.h"
#include "libtorch/cpu/matrix.h"

namespace verto::cpu {

// The batch followed by a copy of itself, whose places are the complements of its own. No pair has such a
// place, so the copy gets other dropout.
Batch twice(const Batch& batch);

// Between [2, tokens, width], as the decoder gives the states of such a batch, and [tokens, 2, width].
void interleave_passes(Matrix interleaved, Matrix halves);
void separate_passes(Matrix halves, Matrix interleaved);

}  // namespace verto::cpu
