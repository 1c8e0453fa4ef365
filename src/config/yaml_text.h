#pragma once

#include <filesystem>

#include "base/findings.h"
#include "config/yaml_tree.h"

namespace verto {

// Reads a config file as editors save it. Tabs as indentation and a missing space after a key's colon go to
// `findings`, and are mended so that the rest can be checked. Throws Error if it cannot be parsed.
std::shared_ptr<const YamlNode> read_yaml_file(const std::filesystem::path& path, Findings& findings);

enum class SyntaxFault { escape, open_quote, bracket, alias, colon, indentation, second_document, other };

// The parser stopped at `line` and `column`, which may be after the cause.
Diagnostic explain_syntax(SyntaxFault fault, std::string_view text, const YamlSource& source, int line,
                          int column);

}  // namespace verto
