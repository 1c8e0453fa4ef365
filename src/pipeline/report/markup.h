#pragma once

#include <string>
#include <string_view>

namespace verto::pipeline {

// Any bytes as text of an element or of a quoted attribute. Control characters and invalid bytes are shown
// as escapes such as \x1b. All of the user's text reaches the page through this.
std::string escape_html(std::string_view text);

// The same within a line of the page's own words, whose order right-to-left text must not disturb.
std::string isolated_html(std::string_view text);

// A measured value, with this many decimals unless it is huge or not finite.
std::string format_figure(double value, int decimals);

// A bar that is filled to `share`, from 0 to 1.
std::string meter_html(double share);

// `title` is the page's own text. `aside` and `body` are HTML.
std::string section_html(std::string_view title, std::string_view aside, std::string_view body);

// A whole page that loads nothing and runs nothing. `title` is the user's text, and `body` is HTML.
std::string document_html(std::string_view title, std::string_view body, bool refreshes = false);

}  // namespace verto::pipeline
