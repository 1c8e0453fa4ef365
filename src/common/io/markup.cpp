#include "common/io/markup.h"

#include <fmt/format.h>
#include <libxml/HTMLparser.h>

#include <algorithm>
#include <memory>
#include <set>

#include "common/letter_case.h"
#include "common/sentence.h"

namespace verto {
namespace {

std::string decode_reference(std::string_view reference) {
  // The brackets keep the parser from dropping white space.
  const std::string page = fmt::format("<p>[{}]", reference);
  const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
      htmlReadMemory(page.data(), static_cast<int>(page.size()), nullptr, "UTF-8", HTML_PARSE_NOERROR),
      xmlFreeDoc);
  const std::unique_ptr<xmlChar, xmlFreeFunc> content(xmlNodeGetContent(xmlDocGetRootElement(document.get())),
                                                      xmlFree);
  if (!content) throw std::bad_alloc();
  const std::string_view text = reinterpret_cast<const char*>(content.get());
  return std::string(text.substr(1, text.size() - 2));
}

// "br" for <br/>, </BR> and <w:br>, and "tab" for RTF's \tab.
std::string name_of_code(std::string_view code) {
  code.remove_prefix(std::min(code.find_first_not_of("</{\\"), code.size()));
  code = code.substr(0, code.find_first_of(" />}\\"));
  return lower_case(code.substr(code.rfind(':') + 1));
}

}  // namespace

std::string decode_references(std::string_view text) {
  constexpr std::string_view name_characters =
      "#0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string decoded;
  for (std::size_t start = 0; (start = text.find('&')) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(name_characters, start + 1), text.size());
    const bool is_reference = text.substr(end).starts_with(';');
    decoded += text.substr(0, is_reference ? start : end);
    if (is_reference) decoded += decode_reference(text.substr(start, end + 1 - start));
    text.remove_prefix(is_reference ? end + 1 : end);
  }
  return decoded.append(text);
}

std::string text_of_inline_code(std::string_view code, bool standalone) {
  static const std::set<std::string> breaks{"br", "cr", "lb",   "tab", "p",    "div", "li", "td", "th",
                                            "tr", "hr", "line", "par", "cell", "n",   "r",  "t",  "~"};
  static const std::set<std::string> formatting{"a",    "b",   "i",   "u",  "em",  "strong", "span",
                                                "font", "sub", "sup", "cf", "img", "wbr",    "bookmark"};
  code = trim_sentence(code);
  const bool is_tag = code.starts_with('<') && code.ends_with('>');
  const bool is_rtf = code.starts_with('\\') || code.starts_with("{\\") || code == "}";
  if (code.starts_with("\\'")) return decode_references(fmt::format("&#x{};", code.substr(2, 2)));
  if (!is_tag && !is_rtf) return standalone ? decode_references(code) : "";
  const std::string name = name_of_code(code);
  // Word's <w:r> and <w:t> are runs of text, where \r and \t are white space.
  if (breaks.contains(name) && (is_rtf || name.size() > 1 || name == "p")) return " ";
  const bool is_placeholder = standalone && is_tag && !code.starts_with("</") && !formatting.contains(name);
  return is_placeholder ? std::string(code) : "";
}

}  // namespace verto
