#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include "common/io/zip_package.h"
#include "translate/documents/xml_tree.h"
#include "translate/markup/pattern.h"
#include "verto/diagnostic.h"

namespace verto::translate {
namespace {

// One part of a DOCX file. A paragraph is a passage, in which each stretch of other than its main formatting
// lies between a pair of tags.
class WordPartReader {
 public:
  WordPartReader(Splicer& splicer, std::string prefix)
      : splicer_(splicer), text_(splicer.text()), prefix_(std::move(prefix)) {}

  void read(const XmlElement& element) {
    if (element.name == "p" && element.prefix() == prefix_) read_paragraph(element);
    // A paragraph may hold more, in text boxes.
    for (const XmlElement& child : element.children) read(child);
  }

 private:
  using Kind = Inline::Kind;

  struct Piece {
    Inline run;
    std::string format;  // the properties of a run of text, as XML
    bool is_nested = false;
  };

  void read_paragraph(const XmlElement& paragraph) {
    ++paragraphs_;
    pieces_.clear();

    const Span content{add_children(paragraph, false), paragraph.content.end};

    std::map<std::string, std::pair<std::size_t, std::size_t>>
        uses;  // in bytes: outside any link or field, and in all
    for (const Piece& piece : pieces_) {
      uses[piece.format].first += piece.is_nested ? 0 : piece.run.text.size();
      uses[piece.format].second += piece.run.text.size();
    }
    if (uses.empty()) return;
    const std::string main =
        std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; })->first;

    RichText runs;
    std::map<std::int32_t, std::string> formats;  // from each of these tags on
    std::string current = main;
    const auto add_tag = [&](Kind kind, const std::string& format) {
      formats[runs.emplace_back(splicer_.markup(kind, {}, "format")).markup] = current = format;
    };
    for (const Piece& piece : pieces_) {
      const bool is_text = !piece.run.is_markup();
      const std::string wanted = is_text ? piece.format : piece.run.kind == Kind::mark ? current : main;
      if (wanted != current && current != main) add_tag(Kind::close, main);
      if (wanted != current) add_tag(Kind::open, wanted);
      if (is_text) {
        append_text(runs, piece.run.text);
      } else {
        runs.push_back(piece.run);
      }
    }
    if (current != main) add_tag(Kind::close, main);

    std::vector<Passage>& passages = splicer_.document().passages;
    const std::size_t count = passages.size();
    splicer_.translate(content, std::move(runs),
                       [&splicer = splicer_, main, formats, prefix = prefix_](const RichText& translation,
                                                                              const Translated& translated) {
                         std::string written;
                         std::string format = main;
                         const Escape as_run = [&](std::string_view text) {
                           return fmt::format("<{0}r>{1}<{0}t xml:space=\"preserve\">{2}</{0}t></{0}r>",
                                              prefix, format, escape_markup(text));
                         };
                         for (auto start = translation.begin(); start != translation.end();) {
                           const auto tag = std::find_if(start, translation.end(), [&](const Inline& run) {
                             return formats.contains(run.markup);
                           });
                           written += splicer.write({start, tag}, as_run, translated);
                           if (tag == translation.end()) break;
                           format = formats.at(tag->markup);
                           start = tag + 1;
                         }
                         return written;
                       });
    if (passages.size() > count) passages.back().line = paragraphs_;
  }

  // Returns where they start, after the element's own properties.
  std::size_t add_children(const XmlElement& element, bool is_nested) {
    static const std::set<std::string_view> holders{"hyperlink", "smartTag", "ins",        "moveTo",
                                                    "fldSimple", "sdt",      "sdtContent", "customXml",
                                                    "bdo",       "dir"};
    std::size_t start = element.content.begin;
    for (const XmlElement& child : element.children) {
      if (child.name.ends_with("Pr")) {
        start = child.end;
      } else if (child.name == "r") {
        add_run(child, is_nested);
      } else if (holders.contains(child.name) && child.tag.kind == Tag::Kind::open) {
        const std::size_t opening = pieces_.size();
        pieces_.emplace_back();
        const std::size_t content = add_children(child, true);
        pieces_[opening].run = splicer_.markup(Kind::open, {child.tag.span.begin, content});
        pieces_.push_back({splicer_.markup(Kind::close, child.closing_tag())});
      } else if (child.name != "proofErr") {  // the spelling checker's marks would be stale
        pieces_.push_back(
            {splicer_.markup(child.name.starts_with("oMath") ? Kind::literal : Kind::mark, child.whole())});
      }
    }
    return start;
  }

  void add_run(const XmlElement& run, bool is_nested) {
    const XmlElement* properties = run.child("rPr");
    const std::string format = format_of(properties);
    for (const XmlElement& child : run.children) {
      const std::string_view name = child.name;
      if (name == "t" || name == "noBreakHyphen") {
        pieces_.push_back({{.text = name == "t" ? character_data(text_, child.content) : "-"},
                           format,
                           is_nested || fields_ > 0});
      } else if (name != "rPr" && name != "lastRenderedPageBreak" && name != "softHyphen") {
        const std::string_view stage = attribute_value(text_, child.tag, prefix_ + "fldCharType");
        const Kind kind = stage == "begin"                  ? Kind::open
                          : stage == "end"                  ? Kind::close
                          : name == "tab" || name == "ptab" ? Kind::wall
                          : name == "br" || name == "cr"    ? Kind::line_break
                                                            : Kind::mark;
        fields_ = std::max(0, fields_ + (kind == Kind::open ? 1 : kind == Kind::close ? -1 : 0));
        const std::string_view own = properties == nullptr ? "" : properties->whole().of(text_);
        pieces_.push_back({splicer_.markup(kind, child.whole(), "field", fmt::format("<{}r>{}", prefix_, own),
                                           fmt::format("</{}r>", prefix_))});
      }
    }
  }

  // Without the source's language, which would also part runs that look the same.
  [[nodiscard]] std::string format_of(const XmlElement* properties) const {
    if (properties == nullptr) return {};
    std::string format;
    for (const XmlElement& property : properties->children) {
      if (property.name != "lang" && property.name != "noProof") format += property.whole().of(text_);
    }
    return format.empty() ? format : fmt::format("<{0}rPr>{1}</{0}rPr>", prefix_, format);
  }

  Splicer& splicer_;
  std::string_view text_;
  std::string prefix_;  // of Word's own elements
  std::int64_t paragraphs_ = 0;
  int fields_ = 0;  // that are open

  std::vector<Piece> pieces_;  // of the paragraph
};

}  // namespace

Document read_docx(const DocumentRequest& request) {
  const std::string& path = request.path;
  static const Pattern with_text(R"(word/(?:document|header|footer|footnotes|endnotes|comments)\d*\.xml$)");
  const auto package = request.bytes
                           ? std::make_shared<ZipPackage>(path, *request.bytes, "DOCX", request.size_limit)
                           : std::make_shared<ZipPackage>(path, "DOCX");
  if (package->find("word/document2.xml") == nullptr) std::ignore = package->require("word/document.xml");

  Document document{path, request.size_limit};
  std::map<std::size_t, std::shared_ptr<Splicer>> splicers;  // by part
  for (std::size_t index = 0; index < package->parts.size(); ++index) {
    const ZipPackage::Part& part = package->parts[index];
    if (with_text.length_at_start(part.name) == 0) continue;
    const std::string name = path + " " + part.name;
    if (std::ssize(part.bytes) > max_whole_text_bytes)
      throw Error(Diagnostic::error("file-too-large", path + " is too large to hold whole")
                      .at(name, "is past the limit of 64 MiB")
                      .fixed_by("split it into several files"));
    Splicer& splicer =
        *(splicers[index] = std::make_shared<Splicer>(WholeText{name, part.bytes}, "DOCX", document));
    const XmlElement root = parse_xml(splicer, "DOCX");
    WordPartReader(splicer, root.prefix()).read(root);
  }
  document.write = [package, splicers](const Translated& translated) {
    for (const auto& [index, splicer] : splicers)
      package->parts[index].bytes = splicer->write_file(translated);
    return package->packed();
  };
  return document;
}

}  // namespace verto::translate
