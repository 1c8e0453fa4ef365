#include "corpus/tmx_units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "base/text.h"
#include "corpus/line_reader.h"
#include "corpus/sentence.h"
#include "verto/diagnostic.h"

namespace verto {
namespace {

constexpr int max_inline_depth = 64;
constexpr const char* export_again = "export or download the memory again";

// "tu" for <tu id="1">, "/tu" for </tu>, "!DOCTYPE" for a declaration.
std::string_view tag_name(std::string_view markup) {
  return markup.substr(1, markup.find_first_of(" \t\r\n/>", 2) - 1);
}

// False if the markup is nested too deeply.
bool append_segment(pugi::xml_node parent, int depth, std::string& text) {
  // These hold the original document's formatting codes, not words.
  constexpr auto codes = std::to_array<std::string_view>({"bpt", "ept", "it", "ph", "ut"});
  for (const pugi::xml_node child : parent.children()) {
    if (child.type() != pugi::node_element) {
      const std::string_view part = child.value();
      text += part.substr(text.ends_with(' ') && part.starts_with(' ') ? 1 : 0);
    } else if (std::ranges::find(codes, child.name()) == codes.end()) {
      if (depth == max_inline_depth || !append_segment(child, depth + 1, text)) return false;
    }
  }
  return true;
}

}  // namespace

TmxUnits::TmxUnits(const CorpusRequest& request)
    : path_(request.corpus.path),
      stream_(ByteStream(path_), {request.names.encoding, request.corpus.encoding.empty()}) {}

std::optional<TmxUnit> TmxUnits::next() {
  while (skip_to_markup()) {
    std::size_t end = end_of_markup(0);
    const std::string_view markup = stream_.pending().substr(0, end);
    note_markup(markup);
    std::optional<TmxUnit> unit;
    if (tag_name(markup) == "tu" && !markup.ends_with("/>")) {
      end = end_of_unit(end);
      unit = parse_unit(stream_.pending().substr(0, end));
    }
    consume(end);
    if (unit) return unit;
  }
  if (!has_root_)
    refuse("there is no <tmx> element", "give a TMX file, or set format to the form that this one has");
  if (!is_closed_) refuse("the file is cut short: </tmx> is missing", export_again);
  return std::nullopt;
}

bool TmxUnits::fetch() {
  if (stream_.pending().size() > max_line_bytes) {
    refuse("this element goes on past the limit of " + format_count(max_line_bytes, "byte"),
           "remove or split it");
  }
  return stream_.fetch(Wait::yes) != Supply::ended;
}

bool TmxUnits::skip_to_markup() {
  std::size_t start = 0;
  while ((start = stream_.pending().find('<')) == std::string_view::npos) {
    if (!fetch()) return false;
  }
  consume(start);
  return true;
}

std::size_t TmxUnits::end_of(std::string_view ending, std::size_t from) {
  std::size_t found = 0;
  while ((found = stream_.pending().find(ending, from)) == std::string_view::npos) {
    if (!fetch()) refuse("the file is cut short inside this element", export_again);
  }
  return found + ending.size();
}

std::size_t TmxUnits::end_of_markup(std::size_t start) {
  const std::size_t end = end_of(">", start);
  const std::string_view markup = stream_.pending().substr(start, end - start);
  if (markup.starts_with("<!--")) return end_of("-->", start + 4);
  if (markup.starts_with("<![CDATA[")) return end_of("]]>", start);
  // A DOCTYPE may hold declarations, which are then met one by one.
  if (markup.starts_with("<!DOCTYPE")) return start + std::min(markup.find('<', 1), markup.size());
  return end;
}

std::size_t TmxUnits::end_of_unit(std::size_t from) {
  while (true) {
    const std::size_t start = end_of("<", from) - 1;
    from = end_of_markup(start);
    if (tag_name(stream_.pending().substr(start, from - start)) == "/tu") return from;
  }
}

void TmxUnits::consume(std::size_t count) {
  line_ += std::ranges::count(stream_.pending().substr(0, count), '\n');
  stream_.consume(count);
}

void TmxUnits::note_markup(std::string_view markup) {
  const std::string_view name = tag_name(markup);
  if (name == "!ENTITY") {
    refuse("it declares an entity, and entities are never fetched or expanded",
           "write the text out where each entity is used, and remove the declarations");
  }
  if (name.starts_with('!') || name.starts_with('?')) return;
  if (!has_root_ && name != "tmx") {
    refuse(fmt::format("its root element is {}, not \"tmx\"", quote(name)), "export the memory as TMX");
  }
  has_root_ = true;
  is_closed_ = name == "/tmx";
  if (name == "tuv" || name == "/tu") refuse("the <tu> that starts this unit is missing", export_again);
  if (name != "header") return;
  pugi::xml_document header;  // an unclosed element still yields its attributes
  header.load_buffer(markup.data(), markup.size(), pugi::parse_minimal, pugi::encoding_utf8);
  source_language_ = header.first_child().attribute("srclang").value();
  if (source_language_ == "*all*") source_language_.clear();
}

TmxUnit TmxUnits::parse_unit(std::string_view xml) const {
  pugi::xml_document document;
  constexpr unsigned options = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_ws_pcdata;
  if (!document.load_buffer(xml.data(), xml.size(), options, pugi::encoding_utf8)) {
    refuse("the unit that starts here is not well-formed XML",
           "close each tag in it, and write < in text as &lt;");
  }
  TmxUnit unit{.line = line_, .bytes = xml.size()};
  for (const pugi::xml_node node : document.first_child().children("tuv")) {
    // TMX 1.1 spelt it "lang".
    TmxVariant variant{node.attribute("xml:lang").as_string(node.attribute("lang").value())};
    if (!append_segment(node.child("seg"), 0, variant.text)) {
      refuse(fmt::format("its markup is nested past the limit of {} levels", max_inline_depth),
             "remove that unit");
    }
    make_one_line(variant.text);
    unit.variants.push_back(std::move(variant));
  }
  return unit;
}

void TmxUnits::refuse(const std::string& fact, const std::string& advice) const {
  throw Error(Diagnostic::error("malformed-tmx", fmt::format("{} cannot be read as TMX", path_))
                  .at(fmt::format("{}:{}", path_, line_), fact)
                  .fixed_by(advice));
}

}  // namespace verto
