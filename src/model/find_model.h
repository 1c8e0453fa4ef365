#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace verto::model {

// Whether a command has begun a run here. find_model_folder, in model_folder.h, also takes such a folder.
bool is_run_folder(const std::filesystem::path& path);

// `inputs`, and the files that `--model` may mean: itself, or those of a model or run folder.
std::vector<std::string> with_model_files(std::vector<std::string> inputs,
                                          const std::vector<std::string>& models);

}  // namespace verto::model
