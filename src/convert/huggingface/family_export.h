#pragma once

#include <filesystem>
#include <string>

#include "convert/huggingface/family.h"
#include "model/model_folder.h"

namespace verto::convert::huggingface {

// Writes a model that came from a family other than Marian as one of that family again. Returns a sentence on
// what it is, and Python that uses it once the folder is named `destination`.
std::string export_family(const std::filesystem::path& folder, const Family& family,
                          const model::Model& model, const std::filesystem::path& destination);

// The sizes, as the family's config.json has them.
Json sizes_config(const Family& family, const model::Architecture& architecture);

}  // namespace verto::convert::huggingface
