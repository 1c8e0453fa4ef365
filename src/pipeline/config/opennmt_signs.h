#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "pipeline/config/yaml_tree.h"

namespace verto::pipeline {

enum class Toolkit { opennmt_py, opennmt_tf };

std::string_view to_string(Toolkit toolkit);

struct ToolkitSign {
  Toolkit toolkit;
  const YamlNode* key;  // one that only that toolkit has
};

// Whose config this is, if it is OpenNMT's. A Verto config with some of OpenNMT's keys in it is not.
std::optional<ToolkitSign> find_opennmt_sign(const YamlNode& root);

// Throws Error, with the command that converts it, if the file is OpenNMT's.
void refuse_opennmt_config(const YamlNode& root, const std::filesystem::path& path);

}  // namespace verto::pipeline
