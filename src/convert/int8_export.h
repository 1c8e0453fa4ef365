#pragma once

#include <filesystem>

namespace verto::convert {

// Fills `folder` with the model in `from`, with its weights as the CPU engine holds them.
void export_int8(const std::filesystem::path& folder, const std::filesystem::path& from);

}  // namespace verto::convert
