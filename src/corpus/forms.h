#pragma once

#include <memory>
#include <string>

#include "corpus/pair_reader.h"

namespace verto {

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

}  // namespace verto
