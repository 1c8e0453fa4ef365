#pragma once

#include <filesystem>

namespace verto::model {

// Whether a command has begun a run here. find_model_folder, in model_folder.h, also takes such a folder.
bool is_run_folder(const std::filesystem::path& path);

}  // namespace verto::model
