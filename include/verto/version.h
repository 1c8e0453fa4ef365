#pragma once

#include <string_view>

namespace verto {

// The release, as "major.minor.patch".
std::string_view version();

}  // namespace verto
