#pragma once

#include <optional>
#include "translate/documents/splicer.h"
#include "translate/markup/tags.h"

namespace verto::translate {

// What a tag of HTML is to the text around it.
struct HtmlMarkup {
  std::optional<Inline> run;  // unset if it ends a passage
  std::size_t end = 0;        // past the element's content too, if that is not to be translated
};

// Also has its attributes translated, if they hold text. `limit` is where the HTML ends.
HtmlMarkup read_html_tag(Splicer& splicer, const Tag& tag, std::size_t limit);

// Takes a character reference, or a template's {{ }}, {% %} or <% %>, that `rest` starts with. Returns its
// length, or 0.
std::size_t read_html_special(Splicer& splicer, Span rest, RichText& runs);

}  // namespace verto::translate
