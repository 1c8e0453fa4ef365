#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "verto/diagnostic.h"
#include "verto/progress.h"

namespace verto {

// Later releases add fields at the end of these structs, so set and read them by name. Each output is a new
// or empty folder, which is filled as a whole or not at all. Failures throw Error.

struct ImportRequest {
  std::filesystem::path path;  // the folder of a Hugging Face model
  std::filesystem::path output;
  std::filesystem::path adapter;            // the folder of a PEFT LoRA adapter to merge in
  std::vector<std::string> keep_pieces_of;  // files of text, to whose pieces the vocabulary is cut down
  std::vector<std::string> add_languages;   // each "new=related"
  DiagnosticSink on_diagnostic;
  ProgressSink on_progress;
};

// What `verto import --from huggingface` does. Returns a line on what was written.
std::string import_model(const ImportRequest& request);

struct ExportRequest {
  enum class Format { ctranslate2, huggingface, int8 };

  std::filesystem::path model;  // a model folder or a run folder
  std::filesystem::path output;
  Format format = Format::ctranslate2;
};

// What `verto export` does. Returns how to use the result.
std::string export_model(const ExportRequest& request);

}  // namespace verto
