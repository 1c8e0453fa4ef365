#pragma once

#include <span>

#include "cpu/engine/forward_pass.h"
#include "search/backend.h"

namespace verto::cpu {

// Fills the front of `answer` for these rows, as Decoding::step describes, from the pass's last decode(), and
// takes that part off. Logits are made a stretch at a time, and the softmax and the selection both take what
// they need while it is in cache.
void find_candidates(ForwardPass& pass, const EngineModel& model, std::span<const search::DecoderRow> rows,
                     std::span<const TokenId> excluded, std::span<search::Candidate>& answer);

}  // namespace verto::cpu
