#include "translate/documents/xml_tree.h"

#include <algorithm>
#include "common/io/markup.h"
#include "common/io/xml_parser.h"

namespace verto::translate {

const XmlElement* XmlElement::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &XmlElement::name);
  return found == children.end() ? nullptr : &*found;
}

XmlElement parse_xml(const Splicer& splicer, const std::string& form) {
  const std::string_view text = splicer.text();
  XmlParser({splicer.file().name, form, "mend the file there, or export it again", "", max_nesting})
      .feed(text, true);

  std::vector<XmlElement> open(1);
  for (std::size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    const std::optional<Tag> tag = tag_at(text, at);
    if (!tag || (tag->kind == Tag::Kind::close && open.size() == 1))
      splicer.refuse(at, "this markup cannot be followed");
    at = tag->span.end;
    if (tag->kind == Tag::Kind::open || tag->kind == Tag::Kind::empty)
      open.push_back({tag->name.substr(tag->name.find(':') + 1), *tag, {at, at}});
    if (tag->kind != Tag::Kind::close && tag->kind != Tag::Kind::empty) continue;
    if (tag->kind == Tag::Kind::close) open.back().content.end = tag->span.begin;
    open.back().end = at;
    open[open.size() - 2].children.push_back(std::move(open.back()));
    open.pop_back();
  }
  if (open.front().children.empty()) splicer.refuse(0, "this markup cannot be followed");
  return std::move(open.front().children.front());
}

std::string character_data(std::string_view text, Span range) {
  constexpr std::string_view data_start = "<![CDATA[";
  constexpr std::string_view data_end = "]]>";
  text = text.substr(0, range.end);
  std::string data;
  for (std::size_t at = range.begin; at < range.end;) {
    const std::size_t end = std::min(text.find('<', at), range.end);
    data += decode_references(Span{at, end}.of(text));
    const std::optional<Tag> tag = end < range.end ? tag_at(text, end) : std::nullopt;
    if (tag && tag->kind == Tag::Kind::character_data)
      data += Span{end + data_start.size(), tag->span.end - data_end.size()}.of(text);
    at = tag ? tag->span.end : range.end;
  }
  return data;
}

}  // namespace verto::translate
