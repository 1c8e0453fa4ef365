#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "common/options.h"
#include "translate/markup/rich_text.h"
#include "verto/translator.h"

namespace verto::translate {

enum class InputFormat { automatic, text, jsonl, csv, tsv, po, xliff, srt, vtt, html, markdown, docx };

Choices<InputFormat> input_format_choices();

// By the file's extension; text for standard input, and for any that means nothing. Refuses by name a kind of
// file that cannot be translated.
InputFormat input_format_of(const std::string& path);
// The format of this name, or that of the path if the name is empty or "auto".
InputFormat input_format_of(const std::string& path, const std::string& name);

// What is translated as a whole: a paragraph, a message or a cell.
struct Passage {
  RichText text;
  std::int64_t line = 0;  // where it starts; in DOCX, the paragraph's number
};

// All that writing a document needs.
struct Translated {
  std::span<const Passage> passages;
  std::span<const RichText> translations;  // [passages]
  std::string target_language;             // may be empty
};

struct Document {
  std::string name;
  std::int64_t size_limit = 0;  // as in InputOptions
  std::vector<Passage> passages;
  std::vector<Diagnostic> notes;  // on how it was read
                                  // If it states them.
  std::string source_language;
  std::string target_language;
  // Returns the whole file. Throws Error if that takes a target language, and there is none.
  std::function<std::string(const Translated&)> write;
};

struct DocumentRequest {
  std::string path;  // "-" is standard input
  InputFormat format = InputFormat::automatic;
  std::string encoding;              // empty for the one that it declares, or else UTF-8
  std::string column;                // of a table or JSON Lines
  std::optional<std::string> bytes;  // if given, `path` is only a name
  std::int64_t size_limit = InputOptions().size_limit;
};

// Reads all of it. Throws Error, with the line, for one that is malformed.
Document read_document(const DocumentRequest& request);
Document read_document(std::string bytes, const std::string& name, const InputOptions& read_as);

}  // namespace verto::translate
