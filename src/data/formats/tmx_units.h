#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/formats/forms.h"

namespace verto::data {

struct TmxVariant {
  std::string language;
  std::string text;  // one trimmed line, with the text that its inline codes stand for
  bool has_segment = false;
};

struct TmxUnit {
  std::vector<TmxVariant> variants;
  std::int64_t line = 0;
  std::size_t bytes = 0;
};

// Streams the <tu> elements of a translation memory. Nothing is fetched, and no entity is expanded.
class TmxUnits {
 public:
  explicit TmxUnits(const CorpusRequest& request);
  ~TmxUnits();

  std::optional<TmxUnit> next();

  // The header's srclang, once the first unit has been read. Empty if any language may be the source.
  [[nodiscard]] const std::string& source_language() const;
  [[nodiscard]] std::optional<double> fraction_read() const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace verto::data
