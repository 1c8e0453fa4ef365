#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/safetensors.h"

namespace verto::model {

// The JSON that lists tensors end to end, padded so that the values start on a multiple of 8.
// `metadata`, if any, is a JSON object.
std::string make_safetensors_header(const std::vector<TensorSpec>& tensors, std::string_view metadata = {});

// Its message says what is wrong with the file, such as "lists decoder.output twice".
struct UnsoundHeader : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The tensors in the order of their values, which must fill `value_bytes` exactly. Throws UnsoundHeader.

std::vector<StoredTensor> parse_safetensors_header(std::string_view header, std::int64_t value_bytes);

}  // namespace verto::model
