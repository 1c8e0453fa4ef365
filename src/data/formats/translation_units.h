#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "common/io/text_stream.h"
#include "common/io/xml_parser.h"
#include "data/formats/forms.h"

namespace verto::data {

struct UnitVariant {
  std::string language;
  std::string text;  // one trimmed line, with the text that its inline codes stand for
  bool has_segment = false;
};

// The same text in several languages.
struct TranslationUnit {
  std::vector<UnitVariant> variants;
  std::int64_t line = 0;
  std::size_t bytes = 0;
};

// Streams the units of a file of XML. Each form says where its units and their segments are.
class TranslationUnits : public XmlParser {
 public:
  std::optional<TranslationUnit> next();

  // As the file states it, once the first unit has been read. Empty if any language may be the source.
  [[nodiscard]] const std::string& source_language() const { return source_language_; }
  [[nodiscard]] std::optional<double> fraction_read() const { return stream_.fraction_read(); }

 protected:
  // `roots` are the names that its root element may have.
  TranslationUnits(const CorpusRequest& request, const std::string& form, std::vector<std::string> roots);

  // For the elements outside any segment.
  virtual void open_structure(std::string_view name, const XmlAttributes& attributes) = 0;
  virtual void close_structure(std::string_view name) = 0;

  void begin_unit();
  void add_variant(std::string language);
  void begin_segment();  // of the last variant; it ends with the element that is being opened
  void end_unit();

  std::optional<TranslationUnit> unit_;
  std::deque<TranslationUnit> units_;  // parsed, and not yet taken
  std::string source_language_;

 private:
  TranslationUnits(XmlFile file, std::vector<std::string> roots, std::pair<TextStream, bool> opened);

  void open_element(std::string_view name, const XmlAttributes& attributes) final;
  void close_element(std::string_view name) final;
  void add_text(std::string_view part) final;
  void open_code(const XmlAttributes& attributes);
  void count_bytes(std::size_t bytes);

  std::vector<std::string> roots_;
  TextStream stream_;
  bool is_read_ = false;
  int segment_depth_ = 0;  // 0 outside any
  int code_depth_ = 0;     // likewise, of the open inline code
  std::string code_;
  std::string empty_code_;  // what that code stands for if it has no content
};

std::unique_ptr<TranslationUnits> tmx_units(const CorpusRequest& request);
std::unique_ptr<TranslationUnits> xliff_units(const CorpusRequest& request);
std::unique_ptr<TranslationUnits> tbx_units(const CorpusRequest& request);

}  // namespace verto::data
