#pragma once

#include <string>
#include <vector>

#include "model/safetensors.h"

namespace verto::model {

// The architecture that the tensors' names and sizes show. What they cannot show is taken from `stated`.
Architecture infer_architecture(const std::vector<StoredTensor>& stored, const Architecture& stated);

// What is to be said of a file whose tensors are not those expected: a line each for those that are missing,
// unknown and of another shape.
std::vector<std::string> describe_odd_tensors(const std::vector<StoredTensor>& stored,
                                              const std::vector<TensorSpec>& expected);

inline std::vector<std::string> describe_odd_tensors(const std::vector<StoredTensor>& stored,
                                                     const TensorTable& table) {
  return describe_odd_tensors(stored, table.tensors);
}

}  // namespace verto::model
