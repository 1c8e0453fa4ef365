#pragma once

#include <optional>
#include <string>
#include <vector>
#include "common/io/line_output.h"
#include "translate/documents/document.h"
#include "translate/line_windows.h"
#include "translate/text_translator.h"

namespace verto::translate {

// One file into another, as lines or as a document.
class FileJob {
 public:
  // Opens both, so that a mistake shows before a model is loaded. The output may be no file of `model`.
  FileJob(FileRequest request, TranslateOptions options, const std::vector<std::string>& models);

  // A document may state its own languages.
  [[nodiscard]] bool is_document() const { return document_.has_value(); }

  FileResult run(const TextTranslator& translator);

 private:
  void require_fitting_options(InputFormat format) const;
  FileResult translate_lines(const TextTranslator& translator, LineWindows& input, LineOutput& output) const;
  void write(const Translation& translation, LineOutput& output) const;

  FileRequest request_;
  TranslateOptions options_;
  std::string encoding_;
  std::vector<std::string> paths_;  // the input, and any prefixes
  std::optional<Document> document_;
  std::unique_ptr<LineWindows> lines_;
  std::unique_ptr<LineOutput> output_;
};

}  // namespace verto::translate
