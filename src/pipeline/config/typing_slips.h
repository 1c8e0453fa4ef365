#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/options.h"

namespace verto::pipeline {

// Each names the likely cause of a fault, with what to do, or has nothing to say.

// For a key that is not known.
std::optional<std::string> slip_in_key(std::string_view name);

// For a value that its option refused.
std::optional<std::string> slip_in_value(const Option& option, std::string_view value);

// For text from a file, which any text option would take although it cannot be meant.
std::optional<std::string> slip_in_text(std::string_view text, bool is_quoted);

}  // namespace verto::pipeline
