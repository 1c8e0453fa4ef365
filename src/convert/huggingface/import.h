#pragma once

#include <filesystem>
#include <string>

#include "common/findings.h"
#include "convert/huggingface/imported_weights.h"
#include "convert/huggingface/vocabulary_edits.h"

namespace verto::convert {

struct HuggingFaceImport {
  std::filesystem::path path;
  std::string adapter;  // a folder; empty for none
  huggingface::VocabularyEdits edits;
};

// Its weights are read from the files when they are streamed.
struct ImportedModel {
  model::ModelDescription description;
  huggingface::ImportedWeights weights;
};

// Reads a model of any family in family.h. Adds warnings to `findings`.
ImportedModel import_huggingface(const HuggingFaceImport& request, Findings& findings);

}  // namespace verto::convert
