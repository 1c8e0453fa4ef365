#pragma once

#include <string>

#include "common/reporter.h"
#include "pipeline/prepare/shard_output.h"
#include "pipeline/prepare/text_survey.h"

namespace verto::pipeline {

// train.threads, or all cores.
int preparation_threads(const Config& config);

// What an encoding pass may do on the way. With neither, it only counts.
struct EncodingRiders {
  TextSurveyor* surveyor = nullptr;
  ShardOutput* output = nullptr;
};

struct EncodedData {
  std::string identity;
  data::DataStats stats;  // apart from those on validation and test
  ScoredPairs held_out;
};

// Reads, filters and encodes the training text on all threads. The result does not depend on their number.
EncodedData encode_corpora(const Config& config, const Corpora& corpora,
                           const tokenizer::TokenizerPair& tokenizers, const data::Exclusions& exclusions,
                           EncodingRiders riders, Reporter& reporter);

}  // namespace verto::pipeline
