#pragma once

#include <string>
#include <string_view>

namespace verto::pipeline {

// The text of a file under configs, such as "presets/tiny.yaml". The build generates this function.
std::string built_in_yaml(std::string_view name);

}  // namespace verto::pipeline
