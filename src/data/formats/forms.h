#pragma once

#include <memory>
#include <string>

#include "data/formats/pair_reader.h"

namespace verto::data {

// The columns or fields of a record.
inline constexpr std::size_t max_columns = 16'384;

// Columns and languages are chosen from the start of a file: this many records, or fewer if they are long.
inline constexpr std::size_t head_records = 200;
inline constexpr std::size_t head_bytes = 1 << 20;

// All that the reader of one form needs to know.
struct CorpusRequest {
  CorpusOptions corpus;
  std::string source_language;
  std::string target_language;
  CorpusNames names;
  Origins origins;

  [[nodiscard]] std::string key(const std::string& name) const { return names.key + "." + name; }
  [[nodiscard]] std::string place(std::int64_t line) const {
    return corpus.path + ":" + std::to_string(line);
  }
};

std::unique_ptr<PairReader> open_two_files(const CorpusRequest& request);
std::unique_ptr<PairReader> open_table(const CorpusRequest& request, CorpusFormat format);
std::unique_ptr<PairReader> open_json_lines(const CorpusRequest& request);
std::unique_ptr<PairReader> open_units(const CorpusRequest& request,
                                       CorpusFormat format);  // TMX, XLIFF or TBX
std::unique_ptr<PairReader> open_catalogue(const CorpusRequest& request);

}  // namespace verto::data
