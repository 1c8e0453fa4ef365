#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include "model/model_folder.h"
#include "translate/aids/file_cache.h"
#include "translate/aids/glossary.h"
#include "translate/markup/protector.h"
#include "verto/translator.h"

namespace verto::translate {

// Translations that are known already, by their source.
class Memory {
 public:
  // A later translation of a source replaces an earlier one.
  void add(std::string_view source, std::string_view target);
  // Null unless the source is there, apart from white space and the spelling of accents.
  [[nodiscard]] const std::string* find(std::string_view source) const;
  [[nodiscard]] bool is_empty() const { return targets_.empty(); }

 private:
  std::unordered_map<std::string, std::string> targets_;
};

// What a translation goes by, beside the model.
struct Aids {
  std::optional<Protector> protector = Protector();
  std::shared_ptr<const Glossary> glossary = std::make_shared<const Glossary>();
  std::shared_ptr<const Memory> memory = std::make_shared<const Memory>();
  bool aligns = false;
  bool keeps_line_breaks = false;
};

// A glossary or a memory is held whole.
inline constexpr std::int64_t max_aid_bytes = 1 << 30;

// Reads the files that options name, and holds the last few until they change. Safe to use from many threads.
class AidLoader {
 public:
  // Between the languages of `info`. Throws Error.
  std::shared_ptr<const Aids> load(const TranslateOptions& options, const model::ModelInfo& info);

 private:
  FileCache<Glossary> glossaries_;
  FileCache<Memory> memories_;
};

}  // namespace verto::translate
