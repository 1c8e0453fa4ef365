#pragma once

#include <memory>
#include <vector>

#include "convert/huggingface/imported_tokenizers.h"
#include "convert/huggingface/weight_files.h"

namespace verto::convert::huggingface {

// Gives each of the three embeddings its own name, as Transformers does on loading, so that an adapter can
// change one.
void name_embeddings(WeightFiles& files, const StatedModel& stated, Findings& findings);

// A model's tensors, each in the type that holds it, and a stream that reads them from the files.
struct ImportedWeights {
  std::vector<model::TensorSpec> tensors;
  model::WeightStream stream;
};

// `architecture` comes with Verto's sizes and ids, and is completed by what only the tensors show: the tying,
// the sinusoids, a start of zeros, and ids that the bias bans.
ImportedWeights import_weights(std::shared_ptr<WeightFiles> files, const StatedModel& stated,
                               const ImportedTokenizers& tokenizers, model::Architecture& architecture);

}  // namespace verto::convert::huggingface
