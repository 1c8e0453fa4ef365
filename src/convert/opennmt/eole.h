#pragma once

#include <memory>

#include "pipeline/config/yaml_tree.h"

namespace verto::convert {

// Eole succeeds OpenNMT-py, and has its keys and defaults, but nests them and renames a few. This gives the
// same config as OpenNMT-py would have it, with each key still at its line. Any other config is returned as
// it is.
std::shared_ptr<const pipeline::YamlNode> without_eole_sections(
    std::shared_ptr<const pipeline::YamlNode> root);

}  // namespace verto::convert
