#pragma once

#include <functional>
#include <vector>

#include "convert/huggingface/tensor_names.h"
#include "convert/huggingface/weight_files.h"

namespace verto::convert::huggingface {

// Where the rows of one of Verto's tensors come from. Whatever nothing fills is zero.
struct RowSources {
  std::vector<NamedPart> parts;
  TokenIds rows;              // for an embedding, which has one part: the row of each id
  std::vector<float> values;  // for a vector that is already read
};

// The files' own type, unless they mix types or an adapter changes the values.
model::ValueType type_that_holds(const WeightFiles& files, const RowSources& sources);

// Calls `take(first, values)` with a few whole rows at a time. Refuses a value that is not finite.
void stream_rows(WeightFiles& files, const RowSources& sources, const model::TensorSpec& spec,
                 const std::function<void(std::size_t, std::span<const float>)>& take);

}  // namespace verto::convert::huggingface
