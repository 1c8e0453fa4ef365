#include "cli/scored_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>
#include "common/document.h"
#include "common/io/file_extension.h"
#include "common/text.h"

namespace verto::cli {

ScoredFile::ScoredFile(const std::string& path, std::string name) : name_(std::move(name)) {
  static const std::set<std::string> records{".jsonl", ".ndjson", ".json"};
  static const std::set<std::string> structured{".csv", ".tsv", ".tmx", ".xml", ".xlf", ".xliff"};
  const std::string extension = content_extension(path);
  holds_records_ = records.contains(extension);
  if (!structured.contains(extension)) return;
  throw Error(
      Diagnostic::error("wrong-format", fmt::format("{} is not one translation a line", name_))
          .at(name_, fmt::format("is a {} file, whose markup would be scored as words", extension))
          .fixed_by("give plain text, a .sgm file of WMT's, or the JSON Lines that verto translate writes"));
}

std::string ScoredFile::text_of(const std::string& line, std::int64_t number) const {
  // Bytes that are not text are reported as such.
  const bool may_be_record = (holds_records_ && !is_blank(line)) || line.starts_with("{\"");
  if (!may_be_record || !is_text(line)) return line;
  Json record = parse_json(line);
  if (record.is_object() && record["text"].is_string()) return record["text"];
  if (!holds_records_ && !record.is_object()) return line;
  throw Error(
      Diagnostic::error("wrong-format", fmt::format("{} holds JSON, but not a translation's", name_))
          .at(fmt::format("{}:{}", name_, number), quote(line) + " has no field \"text\"")
          .fixed_by("give plain text, as from jq -r .FIELD, or the JSON Lines that verto translate writes"));
}

}  // namespace verto::cli
