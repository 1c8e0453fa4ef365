#include "translate/markup/tags.h"

#include <algorithm>
#include <cctype>
#include <map>
#include "common/letter_case.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

constexpr std::string_view tag_spaces = " \t\r\n\f";

bool is_name_character(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '_' || byte == ':' || byte == '.' || byte == '-';
}

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::size_t past_spaces(std::string_view text, std::size_t position) {
  return std::min(text.find_first_not_of(tag_spaces, position), text.size());
}

std::optional<Tag> declaration_at(std::string_view text, std::size_t position) {
  const std::string_view rest = text.substr(position);
  const bool is_data = rest.starts_with("<![CDATA[");
  const std::string_view ending = is_data                    ? "]]>"
                                  : rest.starts_with("<!--") ? "-->"
                                  : rest.starts_with("<?")   ? "?>"
                                                             : ">";
  const std::size_t end = rest.find(ending, 2);
  if (end == std::string_view::npos) return std::nullopt;
  return Tag{is_data ? Tag::Kind::character_data : Tag::Kind::other,
             {position, position + end + ending.size()}};
}

}  // namespace

std::optional<Tag> tag_at(std::string_view text, std::size_t position) {
  const std::string_view rest = text.substr(position);
  if (rest.starts_with("<!") || rest.starts_with("<?")) return declaration_at(text, position);
  const bool closes = rest.starts_with("</");
  const std::string_view name(
      rest.begin() + (closes ? 2 : 1),
      std::find_if_not(rest.begin() + (closes ? 2 : 1), rest.end(), is_name_character));
  std::size_t end = name.data() + name.size() - text.data();
  if (name.empty() || end == text.size() || name.find_first_of(":.-") == 0 || name.ends_with(':'))
    return std::nullopt;
  // Tools number their tags, as in <1>, but "<5 or >9" is text.
  const bool may_have_attributes = std::isdigit(static_cast<unsigned char>(name.front())) == 0;
  if (text[end] != '>' && !text.substr(end).starts_with("/>") &&
      (!may_have_attributes || tag_spaces.find(text[end]) == std::string_view::npos))
    return std::nullopt;

  while ((end = text.find_first_of("<>=", end)) != std::string_view::npos && text[end] == '=') {
    end = past_spaces(text, end + 1);
    if (end == text.size() || (text[end] != '"' && text[end] != '\'')) continue;
    end = text.find(text[end], end + 1);
  }
  if (end == std::string_view::npos || text[end] != '>') return std::nullopt;
  return Tag{closes                 ? Tag::Kind::close
             : text[end - 1] == '/' ? Tag::Kind::empty
                                    : Tag::Kind::open,
             {position, end + 1},
             name};
}

std::vector<Attribute> attributes_of(std::string_view text, const Tag& tag) {
  std::vector<Attribute> attributes;
  if (tag.kind != Tag::Kind::open && tag.kind != Tag::Kind::empty) return attributes;
  text = text.substr(0, tag.span.end - 1);
  const auto until = [&](std::string_view stops, std::size_t from) {
    return std::min(text.find_first_of(stops, from), text.size());
  };
  for (std::size_t at = tag.span.begin + 1 + tag.name.size(); (at = past_spaces(text, at)) < text.size();) {
    const std::size_t name_end = until(" \t\r\n\f=", at + 1);
    Attribute& attribute = attributes.emplace_back(Span{at, name_end}.of(text));
    at = past_spaces(text, name_end);
    if (at == text.size() || text[at] != '=') continue;
    at = past_spaces(text, at + 1);
    if (at == text.size()) break;
    attribute.is_quoted = text[at] == '"' || text[at] == '\'';
    attribute.value = attribute.is_quoted ? Span{at + 1, until(text.substr(at, 1), at + 1)}
                                          : Span{at, until(tag_spaces, at)};
    at = attribute.value.end + 1;
  }
  return attributes;
}

std::string_view attribute_value(std::string_view text, const Tag& tag, std::string_view name) {
  for (const Attribute& attribute : attributes_of(text, tag)) {
    if (same_name(attribute.name, name)) return attribute.value.of(text);
  }
  return {};
}

std::optional<Tag> closing_tag(std::string_view text, const Tag& open) {
  // Within these, nothing but their own close is a tag.
  const bool is_raw =
      same_name(open.name, "script") || same_name(open.name, "style") || same_name(open.name, "textarea");
  std::size_t depth = 1;
  for (std::size_t at = open.span.end;
       (at = text.find(is_raw ? "</" : "<", at)) != std::string_view::npos && depth <= max_nesting;) {
    const std::optional<Tag> tag = tag_at(text, at);
    at = tag ? tag->span.end : at + 1;
    if (!tag || !same_name(tag->name, open.name)) continue;
    if (tag->kind == Tag::Kind::open) ++depth;
    if (tag->kind == Tag::Kind::close && --depth == 0) return tag;
  }
  return std::nullopt;
}

HtmlRole html_role(std::string_view name) {
  static const auto roles = [] {
    std::map<std::string_view, HtmlRole> all{{"br", HtmlRole::line_break}};
    const auto add = [&](HtmlRole role, std::string_view names) {
      while (!names.empty()) all.emplace(take_word(names), role);
    };
    add(HtmlRole::block,
        "p div li ul ol dl dt dd table tr td th h1 h2 h3 h4 h5 h6 hr blockquote html head body");
    add(HtmlRole::phrase,
        "a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr q ruby s small span strike "
        "strong sub sup time u");
    add(HtmlRole::code, "code kbd samp var tt math");
    add(HtmlRole::object, "img wbr input");
    return all;
  }();
  const auto found = roles.find(name);
  return found == roles.end() ? HtmlRole::unknown : found->second;
}

bool forbids_translation(std::string_view text, const Tag& tag) {
  return same_name(attribute_value(text, tag, "translate"), "no") ||
         attribute_value(text, tag, "class").find("notranslate") != std::string_view::npos;
}

std::string escape_markup(std::string_view text, bool in_attribute) {
  std::string escaped;
  for (const char byte : text) {
    const std::string_view reference = byte == '&'                    ? "&amp;"
                                       : byte == '<'                  ? "&lt;"
                                       : byte == '>'                  ? "&gt;"
                                       : in_attribute && byte == '"'  ? "&quot;"
                                       : in_attribute && byte == '\'' ? "&#39;"
                                                                      : std::string_view(&byte, 1);
    escaped += reference;
  }
  return escaped;
}

}  // namespace verto::translate
