#pragma once

#include <filesystem>
#include <string>

#include "model/model_folder.h"

namespace verto::convert {

// Fills an existing folder for Transformers, as the family that the model came from. Verto's own are Marian
// if the model is post-norm, else Pegasus, with a MarianTokenizer for either. Returns a sentence on what it
// is, and Python that uses it once the folder is named `destination`.
std::string export_huggingface(const std::filesystem::path& folder, model::Model model,
                               const std::filesystem::path& destination);

}  // namespace verto::convert
