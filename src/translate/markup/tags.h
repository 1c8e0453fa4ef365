#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "translate/markup/rich_text.h"

namespace verto::translate {

// Tags of HTML and XML, found where they stand, so that all around them can be kept to the byte.
struct Tag {
  enum class Kind { open, close, empty, character_data, other };  // other: a comment or a declaration

  Kind kind = Kind::other;
  Span span;
  std::string_view name;
};

// The tag that starts at `position`, if the "<" there starts one that ends.
std::optional<Tag> tag_at(std::string_view text, std::size_t position);

struct Attribute {
  std::string_view name;
  Span value;  // without quotation marks
  bool is_quoted = false;
};

std::vector<Attribute> attributes_of(std::string_view text, const Tag& tag);
// As it is written; empty if there is none. Names ignore case.
std::string_view attribute_value(std::string_view text, const Tag& tag, std::string_view name);

// The close of an element of HTML, given its open. Any unclosed element within it is passed over.
std::optional<Tag> closing_tag(std::string_view text, const Tag& open);

// What an element of HTML is to a sentence. The name is in small letters.
enum class HtmlRole { unknown, block, line_break, phrase, code, object };
HtmlRole html_role(std::string_view name);
// It has translate="no" or the class notranslate.
bool forbids_translation(std::string_view text, const Tag& tag);

// With references for & < >, and for quotation marks too if `in_attribute`.
std::string escape_markup(std::string_view text, bool in_attribute = false);

}  // namespace verto::translate
