#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace verto::convert {

// Float32 values that someone else owns.
struct Ct2Tensor {
  std::vector<std::int64_t> sizes;
  std::span<const float> values;
};

// The types that CTranslate2 expects of each setting matter: a flag or an enumeration is 8 bits.
using Ct2Variable = std::variant<std::int8_t, std::int16_t, std::int32_t, float, Ct2Tensor>;
using Ct2Variables = std::map<std::string, Ct2Variable>;

// The file counts a tensor's bytes in 32 bits.
inline constexpr std::int64_t max_ct2_tensor_values = UINT32_MAX / sizeof(float);

// Writes model.bin. Tensors that view the same values are stored once, under the first of their names.
void write_ct2_model_file(const std::filesystem::path& path, const Ct2Variables& variables);

}  // namespace verto::convert
