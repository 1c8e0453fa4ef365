#pragma once

#include <filesystem>
#include <string_view>

namespace verto::model {

// Refuses a folder that a command is about to write, unless it is new or empty: it is replaced as a whole,
// and so would lose whatever it holds. `origin` is where it was named, such as "--output".
void require_unused_folder(const std::filesystem::path& folder, std::string_view origin);

}  // namespace verto::model
