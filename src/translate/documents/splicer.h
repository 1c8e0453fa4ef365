#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include "common/io/whole_text.h"
#include "translate/documents/document.h"

namespace verto::translate {

// Gives text the form that it needs where it lands.
using Escape = std::function<std::string(std::string_view)>;

// One file of text, with the ranges that translation replaces. All else is written back to the byte.
class Splicer {
 public:
  // Returns nothing to leave the range as it is.
  using Writer = std::function<std::optional<std::string>(const Translated&)>;

  // `form` is such as "HTML". Passages go to `document`, which must stay in place while the file is read.
  Splicer(WholeText file, std::string form, Document& document);

  [[nodiscard]] const WholeText& file() const { return file_; }
  [[nodiscard]] std::string_view text() const { return file_.text; }
  [[nodiscard]] std::string_view line_end() const { return line_end_; }
  [[nodiscard]] Document& document() const { return *document_; }
  [[noreturn]] void refuse(std::size_t offset, const std::string& fact,
                           const std::string& advice = "mend the file there") const;

  // Markup that is written as this range is, with any replacements within it, between the two texts.
  Inline markup(Inline::Kind kind, Span range, std::string name = {}, std::string before = {},
                std::string after = {});
  // Returns its number.
  std::size_t add_passage(RichText runs, std::size_t offset);
  // One range may lie within another only as part of its markup.
  void replace(Span range, Writer writer);
  // Both of those, unless the text has no letter. A passage that comes back the same keeps its bytes.
  void translate(Span range, RichText runs,
                 std::function<std::string(const RichText&, const Translated&)> write);
  void translate(Span range, RichText runs, Escape escape);

  [[nodiscard]] std::string write(const RichText& runs, const Escape& escape,
                                  const Translated& translated) const;
  [[nodiscard]] std::string write(Span range, const Translated& translated) const;
  [[nodiscard]] std::string write_file(const Translated& translated) const;

 private:
  struct Markup {
    std::string before;
    Span range;
    std::string after;
  };
  struct OuterFirst {
    bool operator()(Span a, Span b) const {
      return std::tuple(a.begin, a.size() > 0, b.end) < std::tuple(b.begin, b.size() > 0, a.end);
    }
  };

  WholeText file_;
  std::string form_;
  Document* document_;
  LineNumbers lines_;
  std::string_view line_end_;
  std::vector<Markup> markups_;
  std::multimap<Span, Writer, OuterFirst> writers_;
};

// Each finds the passages of one form of file.
void read_html(Splicer& splicer, Span range);
void read_markdown(Splicer& splicer);
void read_subtitles(Splicer& splicer, bool is_webvtt);
void read_catalogue(Splicer& splicer);
void read_xliff(Splicer& splicer);
void read_table(Splicer& splicer, bool is_tsv, const std::string& column);
void read_records(Splicer& splicer, const std::string& field);
Document read_docx(const DocumentRequest& request);

}  // namespace verto::translate
