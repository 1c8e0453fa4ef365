#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "translate/documents/splicer.h"
#include "translate/markup/tags.h"

namespace verto::translate {

// An element of XML, by where it stands in its file.
struct XmlElement {
  std::string_view name;  // without its prefix
  Tag tag;                // that opens it
  Span content;
  std::size_t end = 0;
  std::vector<XmlElement> children;

  [[nodiscard]] Span whole() const { return {tag.span.begin, end}; }
  [[nodiscard]] Span closing_tag() const { return {content.end, end}; }
  [[nodiscard]] std::string prefix() const {
    return std::string(tag.name.substr(0, tag.name.size() - name.size()));
  }  // "w:"
  [[nodiscard]] const XmlElement* child(std::string_view wanted) const;  // null if there is none
};

// The root. Throws Error, with the line, unless the file is well formed.
XmlElement parse_xml(const Splicer& splicer, const std::string& form);

// What a range without elements says: references are read, and comments left out.
std::string character_data(std::string_view text, Span range);

}  // namespace verto::translate
