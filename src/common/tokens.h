#pragma once

#include <cstdint>
#include <vector>

namespace verto {

// A row of a model's embedding table.
using TokenId = std::int32_t;
using TokenIds = std::vector<TokenId>;

enum class Side { source, target };

}  // namespace verto
