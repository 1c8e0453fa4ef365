#pragma once

#include <span>

#include "cpu/engine/forward_pass.h"
#include "search/backend.h"

namespace verto::cpu {

// Fills `candidates` ([rows, count]), and takes the rows' places off `wanted`, from the pass's last decode(),
// as Decoding::step describes. Logits are made a stretch at a time, and the softmax and the selection both
// take what they need while it is in cache.
void find_candidates(ForwardPass& pass, const EngineModel& model, std::span<const search::DecoderRow> rows,
                     int count, std::span<const TokenId> excluded, std::span<search::Candidate> candidates,
                     std::span<search::Candidate>& wanted);

}  // namespace verto::cpu
