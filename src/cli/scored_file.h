#pragma once

#include <cstdint>
#include <string>

namespace verto::cli {

// Finds the text to score in each line of a file of translations or references.
class ScoredFile {
 public:
  // `path` is "-" for standard input. Refuses a kind of file that is not one translation a line.
  ScoredFile(const std::string& path, std::string name);

  // The line itself, or the text of a record which `translate --format jsonl` wrote.
  [[nodiscard]] std::string text_of(const std::string& line, std::int64_t number) const;

 private:
  std::string name_;
  bool holds_records_ = false;
};

}  // namespace verto::cli
