#pragma once

#include <filesystem>
#include <string_view>

#include "common/safe_write.h"
#include "data/filters/drops.h"

namespace verto::pipeline {

// A table of the pairs that were left out, for people to read: file, line, reason, source and target.
class DroppedList {
 public:
  explicit DroppedList(std::filesystem::path path);

  void add(std::string_view file, const data::TextPair& pair, std::string_view reason);
  void add(std::string_view file, const data::TextPair& pair, data::DropReason reason) {
    add(file, pair, to_string(reason));
  }
  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
};

}  // namespace verto::pipeline
