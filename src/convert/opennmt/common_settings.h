#pragma once

#include <string>
#include <vector>

#include "convert/opennmt/conversion.h"

namespace verto::convert {

// The settings that both OpenNMTs arrive at in the same way.

struct Sourced {
  double value = 0;
  PeerKeys from;
};

void convert_run_dir(Conversion& conversion, const std::string& key, const std::string& fallback);

// Scales the corpora's relative numbers of passes so that the least is 1, as far as `repeat` allows.
void convert_repeats(Conversion& conversion, const std::vector<Sourced>& passes,
                     const std::vector<std::string>& remarks);

// One limit from the two sides', in pieces without markers.
void convert_max_length(Conversion& conversion, const Sourced& source, const Sourced& target);

// `batch` is one forward pass, and 0 if the peer searches for it; `update` is one step of the optimizer.
void convert_batch_sizes(Conversion& conversion, bool counts_tokens, const Sourced& batch,
                         const Sourced& update);

void convert_noam(Conversion& conversion, const Sourced& multiplier, const Sourced& width,
                  const Sourced& warmup);
// The learning rate is `scale` over the square root of the step, and level until the step `warmup`.
void convert_rsqrt(Conversion& conversion, const Sourced& scale, const Sourced& warmup,
                   const std::string& key);

// `key` holds the power in ((5 + length) / 6)^power.
void convert_wu_penalty(Conversion& conversion, const std::string& key, const PeerKeys& from);

// Call after the tokenizer is converted, since only a joint one allows "all".
void convert_tying(Conversion& conversion, const std::string& tying, const PeerKeys& from,
                   const std::string& remark = "");

PeerKeys all_keys(std::initializer_list<PeerKeys> lists);

}  // namespace verto::convert
