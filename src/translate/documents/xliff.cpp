#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include "common/language.h"
#include "common/text.h"
#include "translate/documents/xml_tree.h"
#include "translate/markup/pattern.h"
#include "verto/diagnostic.h"

namespace verto::translate {
namespace {

class XliffReader {
 public:
  explicit XliffReader(Splicer& splicer) : splicer_(splicer), text_(splicer.text()) {}

  void read() {
    const XmlElement root = parse_xml(splicer_, "XLIFF");
    if (root.name != "xliff")
      splicer_.refuse(root.tag.span.begin,
                      fmt::format("its root element is {}, not \"xliff\"", quote(root.name)));
    is_version_2_ = value_of(root, "version").starts_with('2');
    if (is_version_2_) read_languages(root, "srcLang", "trgLang");
    read_group(root, true, false);
  }

 private:
  using Kind = Inline::Kind;
  using Settings = std::vector<std::pair<std::string, std::string>>;

  [[nodiscard]] std::string_view value_of(const XmlElement& element, std::string_view name) const {
    return attribute_value(text_, element.tag, name);
  }

  // The element's opening tag with these attributes, and without its end.
  [[nodiscard]] std::string tag_with(const XmlElement& element, const Settings& settings) const {
    std::string tag(element.tag.span.of(text_));
    tag.resize(tag.size() - (element.tag.kind == Tag::Kind::empty ? 2 : 1));
    for (const auto& [name, value] : settings) {
      const std::string whole = tag + '>';
      const std::vector<Attribute> all = attributes_of(whole, *tag_at(whole, 0));
      const auto old = std::ranges::find(all, name, &Attribute::name);
      if (old == all.end()) {
        tag += fmt::format(" {}=\"{}\"", name, value);
      } else {
        tag.replace(old->value.begin, old->value.size(), value);
      }
    }
    return tag;
  }

  void read_languages(const XmlElement& element, const char* source_key, const char* target_key) {
    Document& document = splicer_.document();
    const std::string_view target = value_of(element, target_key);
    if (!target.empty() && !document.target_language.empty() && target != document.target_language)
      splicer_.refuse(element.tag.span.begin,
                      fmt::format("this part is to be in {}, and an earlier one in {}", quote(target),
                                  quote(document.target_language)),
                      "split the file by language");
    document.source_language = value_of(element, source_key);
    if (!target.empty()) document.target_language = target;
    if (!target.empty() || element.tag.kind == Tag::Kind::empty) return;

    const std::string unknown = "\x01";
    splicer_.replace(
        element.tag.span,
        [tag = tag_with(element, {{target_key, unknown}}) + '>', unknown,
         is_required = is_version_2_](const Translated& translated) -> std::optional<std::string> {
          if (translated.target_language.empty() && !is_required) return std::nullopt;
          const std::string code =
              translated.target_language.empty() ? "und" : short_language_code(translated.target_language);
          return std::string(tag).replace(tag.find(unknown), 1, escape_markup(code, /*in_attribute=*/true));
        });
  }

  void read_group(const XmlElement& element, bool is_wanted, bool keeps_spaces) {
    if (const std::string_view stated = value_of(element, "translate"); !stated.empty())
      is_wanted = stated != "no";
    if (const std::string_view stated = value_of(element, "xml:space"); !stated.empty())
      keeps_spaces = stated == "preserve";
    if (element.name == "file" && !is_version_2_)
      read_languages(element, "source-language", "target-language");
    if (element.name == "trans-unit" || element.name == "segment") {
      if (is_wanted) read_unit(element, keeps_spaces);
      return;
    }
    for (const XmlElement& child : element.children) read_group(child, is_wanted, keeps_spaces);
  }

  // Tools leave empty segments, and the codes between them, in a target that awaits translation.
  [[nodiscard]] bool has_text(const XmlElement& element) const {
    std::size_t done = element.content.begin;
    for (const XmlElement& child : element.children) {
      const bool holds_text = child.name == "g" || child.name == "pc" || child.name == "mrk";
      if (!is_blank(character_data(text_, {std::exchange(done, child.end), child.tag.span.begin})) ||
          (holds_text && has_text(child)))
        return true;
    }
    return !is_blank(character_data(text_, {done, element.content.end}));
  }

  void read_unit(const XmlElement& unit, bool keeps_spaces) {
    const XmlElement* source =
        unit.child("seg-source") != nullptr ? unit.child("seg-source") : unit.child("source");
    if (source == nullptr) splicer_.refuse(unit.tag.span.begin, "this unit has no <source>");
    const XmlElement* target = unit.child("target");
    if (target != nullptr && (has_text(*target) || (!has_text(*source) && !target->children.empty()))) {
      // A copy of the source that awaits its translation is none.
      const std::string_view state = value_of(is_version_2_ ? unit : *target, "state");
      const bool awaits = state == "new" || state == "needs-translation" || state == "initial";
      if (!awaits || target->content.of(text_) != source->content.of(text_)) return;
    }
    if (!has_text(*source) && source->children.empty()) return;

    RichText runs;
    add_content(*source, keeps_spaces || value_of(*source, "xml:space") == "preserve", runs);
    const Settings marks =
        is_version_2_ ? Settings()
                      : Settings{{"state", "needs-review-translation"}, {"state-qualifier", "mt-suggestion"}};
    std::string opening = target != nullptr ? tag_with(*target, marks) : "<" + source->prefix() + "target";
    if (target == nullptr) {
      for (const auto& [name, value] : marks) opening += fmt::format(" {}=\"{}\"", name, value);
      if (value_of(*source, "xml:space") == "preserve") opening += " xml:space=\"preserve\"";
      const std::size_t indent = text_.find_last_not_of(" \t\r\n", source->tag.span.begin - 1) + 1;
      opening.insert(0, Span{indent, source->tag.span.begin}.of(text_));
    }
    splicer_.replace(
        target != nullptr ? target->whole() : Span{source->end, source->end},
        [&splicer = splicer_, passage = splicer_.add_passage(std::move(runs), source->tag.span.begin),
         opening, prefix = (target != nullptr ? target : source)->prefix()](const Translated& translated) {
          return fmt::format("{}>{}</{}target>", opening,
                             splicer.write(
                                 translated.translations[passage],
                                 [](std::string_view text) { return escape_markup(text); }, translated),
                             prefix);
        });
    if (is_version_2_)
      splicer_.replace(unit.tag.span,
                       [tag = tag_with(unit, {{"state", "translated"}, {"subState", "verto:machine"}}) +
                              '>'](const Translated&) { return tag; });
  }

  void add_words(Span range, bool keeps_spaces, RichText& runs) const {
    static const Pattern indentation(R"([ \t]*+\r?\n[ \t]++)");
    std::string words = character_data(text_, range);
    for (std::optional<Span> found;
         !keeps_spaces && (found = indentation.find(words, found ? found->begin : 0));)
      words.replace(found->begin, found->size(), " ");
    std::ranges::move(with_layout(words), std::back_inserter(runs));
  }

  // Its kind and, for half of a pair, what the two share.
  [[nodiscard]] std::pair<Kind, std::string_view> code_of(const XmlElement& code) const {
    std::string_view id = value_of(code, "id");
    for (const char* key : {"rid", "startRef"}) id = value_of(code, key).empty() ? id : value_of(code, key);
    const std::string_view name = code.name;
    if (value_of(code, "ctype") == "lb" || value_of(code, "subType") == "xlf:lb")
      return {Kind::line_break, id};
    // Angular writes a pair as START_LINK_1 and CLOSE_LINK.
    if (name == "x" && (id.starts_with("START_") || id.starts_with("CLOSE_")))
      return {id.starts_with('S') ? Kind::open : Kind::close,
              id.substr(0, id.find_last_not_of("_0123456789") + 1).substr(id.find('_'))};
    if (name == "bpt" || name == "bx" || name == "sc") return {Kind::open, id};
    if (name == "ept" || name == "ex" || name == "ec") return {Kind::close, id};
    return {name == "x" || name == "ph" ? Kind::literal : Kind::mark, id};
  }

  void add_content(const XmlElement& element, bool keeps_spaces, RichText& runs) {
    std::size_t done = element.content.begin;
    for (const XmlElement& child : element.children) {
      if (child.end <= done) continue;
      add_words({std::exchange(done, child.end), child.tag.span.begin}, keeps_spaces, runs);
      const std::string_view name = child.name;
      if (value_of(child, "mtype") == "protected" || value_of(child, "translate") == "no") {
        const auto ends = [&](const XmlElement& other) {
          return name == "sm" && other.name == "em" && other.end > done &&
                 value_of(other, "startRef") == value_of(child, "id");
        };
        if (const auto end = std::ranges::find_if(element.children, ends); end != element.children.end())
          done = end->end;
        runs.push_back(splicer_.markup(Kind::literal, {child.tag.span.begin, done}));
      } else if ((name == "g" || name == "pc" || name == "mrk") && child.tag.kind == Tag::Kind::open) {
        const bool is_segment = value_of(child, "mtype") == "seg";
        runs.push_back(splicer_.markup(is_segment ? Kind::wall : Kind::open, child.tag.span));
        add_content(child, keeps_spaces, runs);
        runs.push_back(splicer_.markup(is_segment ? Kind::wall : Kind::close, child.closing_tag()));
      } else {
        // Two halves are a pair only within one element, since they may overlap others.
        const auto [kind, id] = code_of(child);
        runs.push_back(
            splicer_.markup(kind, child.whole(), fmt::format("{} {}", element.tag.span.begin, id)));
      }
    }
    add_words({done, element.content.end}, keeps_spaces, runs);
  }

  Splicer& splicer_;
  std::string_view text_;
  bool is_version_2_ = false;
};

}  // namespace

void read_xliff(Splicer& splicer) {
  XliffReader(splicer).read();
}

}  // namespace verto::translate
