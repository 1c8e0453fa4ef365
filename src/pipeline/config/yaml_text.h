#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "pipeline/config/yaml_tree.h"
#include "verto/diagnostic.h"

namespace verto::pipeline {

// Reads a config file, which is UTF-8 unless it has a byte-order mark. Throws Error if it cannot be parsed.
std::shared_ptr<const YamlNode> read_yaml_file(const std::filesystem::path& path);

// The parser's complaint about `text`, with the line at which it stopped. Lines and columns count from 1.
Diagnostic yaml_syntax_error(const std::string& complaint, std::string_view text, const YamlSource& source,
                             int line, int column);

}  // namespace verto::pipeline
