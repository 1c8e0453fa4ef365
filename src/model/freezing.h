#pragma once

#include <string>
#include <vector>

#include "model/tensor_table.h"

namespace verto::model {

// The tensors that the parts of train.freeze name, in rising order. Refuses a part that the model lacks, one
// that shares its tensor with a part that is to be trained, and a list that leaves nothing to train. `origin`
// says where the list was given.
std::vector<TensorSlot> frozen_tensors(const TensorTable& table, const std::vector<std::string>& parts,
                                       const std::string& origin);

}  // namespace verto::model
