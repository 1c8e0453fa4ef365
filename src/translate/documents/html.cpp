#include "translate/documents/html.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <set>
#include <utility>
#include "common/io/markup.h"
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "translate/line_text.h"
#include "translate/markup/pattern.h"

namespace verto::translate {
namespace {

void read_attributes(Splicer& splicer, const Tag& tag, const std::string& element) {
  static const std::set<std::string> worded{"alt",   "title",      "placeholder",
                                            "label", "aria-label", "aria-description"};
  static const std::set<std::string> worded_data{"description", "og:title", "og:description", "twitter:title",
                                                 "twitter:description"};
  const auto value_of = [&](const char* name) {
    return lower_case(attribute_value(splicer.text(), tag, name));
  };
  for (const Attribute& attribute : attributes_of(splicer.text(), tag)) {
    const std::string name = lower_case(attribute.name);
    const bool is_text =
        (worded.contains(name) && element != "link" && element != "style") ||
        (element == "meta" && name == "content" &&
         (worded_data.contains(value_of("name")) || worded_data.contains(value_of("property")))) ||
        // A button with a name sends its value to the server.
        (element == "input" && name == "value" && value_of("name").empty() &&
         (value_of("type") == "submit" || value_of("type") == "button" || value_of("type") == "reset"));
    if (!is_text) continue;
    const std::string quote = attribute.is_quoted ? "" : "\"";
    RichText runs;
    for (Span rest = attribute.value; rest.size() > 0;) {
      const std::size_t length = read_html_special(splicer, rest, runs);
      if (length == 0) append_text(runs, rest.of(splicer.text()).substr(0, 1));
      rest.begin += std::max<std::size_t>(length, 1);
    }
    for (Inline& run : runs)
      std::ranges::replace_if(run.text, [](unsigned char byte) { return byte < ' '; }, ' ');
    splicer.translate(attribute.value, std::move(runs),
                      [&splicer, quote](const RichText& translation, const Translated& translated) {
                        const Escape escape = [](std::string_view text) {
                          return escape_markup(text, /*in_attribute=*/true);
                        };
                        return fmt::format("{0}{1}{0}", quote,
                                           splicer.write(translation, escape, translated));
                      });
  }
}

// Links with no word between them are a menu, and each is translated by itself.
void part_menu(RichText& runs) {
  bool is_in_link = false;
  for (const Inline& run : runs) {
    if (run.name == "a") is_in_link = run.kind == Inline::Kind::open;
    if (!is_in_link && has_words(run.text)) return;
  }
  for (Inline& run : runs) run.kind = run.name == "a" ? Inline::Kind::wall : run.kind;
}

// Buttons, labels and a site's own elements are part of a sentence if they stand within one.
bool stands_in_sentence(const Tag& tag, const RichText& runs) {
  const std::string name = lower_case(tag.name);
  if (name != "button" && name != "label" && name.find('-') == std::string::npos) return false;
  const auto recent = std::span(runs).last(std::min(runs.size(), max_nesting));
  return std::ranges::any_of(recent, [&](const Inline& run) {
    return tag.kind == Tag::Kind::close ? run.name == name : has_words(run.text);
  });
}

// Where an element ends whose close may be left out, as that of <p> and <li> may.
std::size_t next_block(std::string_view text, std::size_t at) {
  for (; (at = text.find('<', at)) != std::string_view::npos; ++at) {
    const std::optional<Tag> tag = tag_at(text, at);
    if (tag && html_role(lower_case(tag->name)) == HtmlRole::block) break;
  }
  return std::min(at, text.size());
}

}  // namespace

HtmlMarkup read_html_tag(Splicer& splicer, const Tag& tag, std::size_t limit) {
  using Kind = Inline::Kind;
  static const std::set<std::string> unread{"script", "style", "textarea", "pre", "svg"};
  const std::string_view text = splicer.text().substr(0, limit);
  const std::string name = lower_case(tag.name);
  const HtmlRole role = html_role(name);
  const bool is_void = role == HtmlRole::object || role == HtmlRole::line_break || name == "meta" ||
                       name == "hr" || name == "link";
  const bool is_forbidden = forbids_translation(text, tag);
  if (!is_forbidden) read_attributes(splicer, tag, name);

  if (tag.kind == Tag::Kind::open && !is_void &&
      (is_forbidden || role == HtmlRole::code || unread.contains(name))) {
    const std::optional<Tag> close = closing_tag(text, tag);
    if (!close && (name == "script" || name == "style"))
      splicer.refuse(tag.span.begin, "<" + name + "> is never closed");
    const std::size_t end = close ? close->span.end : next_block(text, tag.span.end);
    if (name == "svg") return {splicer.markup(Kind::gap, {tag.span.begin, end}), end};
    if (role != HtmlRole::code && role != HtmlRole::phrase) return {std::nullopt, end};
    return {splicer.markup(Kind::literal, {tag.span.begin, end}), end};
  }
  if (!name.empty() && (role == HtmlRole::block || role == HtmlRole::unknown))
    return {std::nullopt, tag.span.end};
  const Kind kind = role == HtmlRole::line_break       ? Kind::line_break
                    : name == "img" || name == "input" ? Kind::gap
                    : is_void                          ? Kind::mark
                    : tag.kind == Tag::Kind::open      ? Kind::open
                    : tag.kind == Tag::Kind::close     ? Kind::close
                                                       : Kind::mark;
  return {splicer.markup(kind, tag.span, name), tag.span.end};
}

std::size_t read_html_special(Splicer& splicer, Span rest, RichText& runs) {
  static const Pattern special(
      R"(&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,40});|\{\{[\s\S]{1,500}?\}\}|\{%[\s\S]{1,500}?%\}|<%[\s\S]{1,2000}?%>)");
  const std::string_view text = rest.of(splicer.text());
  const std::size_t length = std::string_view("&{<").find(text.front()) != std::string_view::npos
                                 ? special.length_at_start(text)
                                 : 0;
  if (length == 0) return 0;
  const std::string character = decode_references(text.substr(0, length));
  if (text.front() == '&' && is_significant(first_code_point(character))) {
    append_text(runs, character);
  } else {
    runs.push_back(splicer.markup(text.starts_with("{{") || text.starts_with("<%=") ? Inline::Kind::literal
                                  : text.front() != '&'                             ? Inline::Kind::wall
                                  : is_blank(character)                             ? Inline::Kind::gap
                                                                                    : Inline::Kind::mark,
                                  {rest.begin, rest.begin + length}));
  }
  return length;
}

void read_html(Splicer& splicer, Span range) {
  const std::string_view text = splicer.text().substr(0, range.end);
  RichText runs;
  Span passage;
  const auto end_passage = [&] {
    part_menu(runs);
    splicer.translate(passage, std::exchange(runs, {}),
                      [](std::string_view words) { return escape_markup(words); });
  };
  for (std::size_t at = range.begin; at < text.size();) {
    const std::size_t start = std::min(text.find_first_not_of(" \t\r\n\f", at), text.size());
    if (start == text.size()) break;
    const std::optional<Tag> tag = text[start] == '<' ? tag_at(text, start) : std::nullopt;
    const bool must_be_tag = text.substr(start).starts_with("<!--") ||
                             (text[start] == '<' && start + 1 < text.size() &&
                              std::isalpha(static_cast<unsigned char>(text[start + 1])) != 0 &&
                              text.find('>', start) == std::string_view::npos);
    if (!tag && must_be_tag)
      splicer.refuse(start, quote(text.substr(start, 40)) + " starts a tag or comment that never ends");

    HtmlMarkup markup = tag ? read_html_tag(splicer, *tag, text.size()) : HtmlMarkup();
    if (tag && !markup.run && stands_in_sentence(*tag, runs)) {
      const Inline::Kind kind = markup.end > tag->span.end      ? Inline::Kind::literal
                                : tag->kind == Tag::Kind::close ? Inline::Kind::close
                                                                : Inline::Kind::open;
      markup.run = splicer.markup(kind, {start, markup.end}, lower_case(tag->name));
    }
    if (tag && !markup.run) {
      end_passage();
      at = markup.end;
      continue;
    }
    if (runs.empty()) passage.begin = start;
    // A browser shows any run of white space as one space.
    if (!runs.empty() && start > at) append_text(runs, " ");
    if (tag) runs.push_back(*markup.run);
    at = tag ? markup.end : start + read_html_special(splicer, {start, text.size()}, runs);
    if (at == start) {
      at = std::min(text.find_first_of(" \t\r\n\f<&{", start + 1), text.size());
      append_text(runs, Span{start, at}.of(text));
    }
    passage.end = at;
  }
  end_passage();
}

}  // namespace verto::translate
