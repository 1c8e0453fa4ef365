#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/forms.h"
#include "corpus/text_stream.h"

namespace verto {

struct TmxVariant {
  std::string language;
  std::string text;  // one trimmed line, without the codes of inline formatting
};

struct TmxUnit {
  std::vector<TmxVariant> variants;
  std::int64_t line = 0;
  std::size_t bytes = 0;
};

// Streams the <tu> elements of a translation memory. It finds where each starts and ends, and gives the
// XML parser one at a time.
class TmxUnits {
 public:
  explicit TmxUnits(const CorpusRequest& request);

  std::optional<TmxUnit> next();

  // The header's srclang, once the first unit has been read. Empty if any language may be the source.
  [[nodiscard]] const std::string& source_language() const { return source_language_; }
  [[nodiscard]] std::optional<double> fraction_read() const { return stream_.fraction_read(); }

 private:
  // Positions count from the start of the stream's pending text.
  bool fetch();
  bool skip_to_markup();
  std::size_t end_of(std::string_view ending, std::size_t from);
  std::size_t end_of_markup(std::size_t start);
  std::size_t end_of_unit(std::size_t from);
  void consume(std::size_t count);

  void note_markup(std::string_view markup);
  [[nodiscard]] TmxUnit parse_unit(std::string_view xml) const;
  [[noreturn]] void refuse(const std::string& fact, const std::string& advice) const;

  std::string path_;
  TextStream stream_;
  std::int64_t line_ = 1;
  bool has_root_ = false;
  bool is_closed_ = false;
  std::string source_language_;
};

}  // namespace verto
