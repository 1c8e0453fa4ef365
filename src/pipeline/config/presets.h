#pragma once

#include <string_view>

namespace verto {

// The text of configs/presets/NAME.yaml. The build generates this function.
std::string_view preset_yaml(std::string_view name);

}  // namespace verto
