#include "data/formats/translation_units.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include "common/io/file_extension.h"
#include "common/io/line_reader.h"
#include "common/io/markup.h"
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"

namespace verto::data {
namespace {

// The stream to parse, and whether the parser is to follow the encoding that the file declares.
std::pair<TextStream, bool> open_xml(const CorpusRequest& request) {
  const auto open = [&](const std::string& encoding) {
    TextStream stream(ByteStream(request.corpus.path), encoding);
    while (stream.pending().find('>') == std::string_view::npos && stream.pending().size() < head_bytes &&
           stream.fetch(Wait::yes) != Supply::ended) {
    }
    return stream;
  };
  content_extension(request.corpus.path);
  TextStream undecoded = open("utf-8");
  const std::string_view first_tag = undecoded.pending().substr(0, undecoded.pending().find('>'));
  // A declaration of UTF-16 that can be read bytewise is left over from before the file was converted.
  const auto says = [&](std::string_view word) {
    return lower_case(first_tag).find(word) != std::string::npos;
  };
  const bool declares = first_tag.starts_with("<?xml") && says("encoding") && !says("utf-16");
  if (declares && request.corpus.encoding.empty() && !undecoded.has_byte_order_mark())
    return {std::move(undecoded), true};
  return {open(request.names.encoding), false};
}

}  // namespace

TranslationUnits::TranslationUnits(const CorpusRequest& request, const std::string& form,
                                   std::vector<std::string> roots)
    : TranslationUnits({request.corpus.path, form, "mend the file there, or export it again as " + form,
                        request.key("encoding")},
                       std::move(roots), open_xml(request)) {}

TranslationUnits::TranslationUnits(XmlFile file, std::vector<std::string> roots,
                                   std::pair<TextStream, bool> opened)
    : XmlParser(std::move(file), opened.second), roots_(std::move(roots)), stream_(std::move(opened.first)) {}

std::optional<TranslationUnit> TranslationUnits::next() {
  while (units_.empty()) {
    if (is_read_) return std::nullopt;
    is_read_ = stream_.pending().empty() && stream_.fetch(Wait::yes) == Supply::ended;
    feed(stream_.pending(), is_read_);
    stream_.consume(stream_.pending().size());
  }
  TranslationUnit unit = std::move(units_.front());
  units_.pop_front();
  return unit;
}

void TranslationUnits::begin_unit() {
  if (unit_) refuse("a unit starts before the last one has ended");
  unit_ = TranslationUnit{.line = line()};
}

void TranslationUnits::add_variant(std::string language) {
  count_bytes(unit_->variants.emplace_back(std::move(language)).language.size() + sizeof(UnitVariant));
}

void TranslationUnits::begin_segment() {
  segment_depth_ = depth();
  unit_->variants.back().has_segment = true;
}

void TranslationUnits::end_unit() {
  if (unit_ && !unit_->variants.empty()) units_.push_back(std::move(*unit_));
  unit_.reset();
}

void TranslationUnits::open_element(std::string_view name, const XmlAttributes& attributes) {
  if (depth() == 1 && std::ranges::count(roots_, name) == 0)
    refuse(fmt::format("its root element is {}, not {}", quote(name), quote(roots_.front())));
  static const std::set<std::string_view> codes{"bpt", "ept", "it", "ph", "ut", "x"};
  if (segment_depth_ == 0) {
    open_structure(name, attributes);
  } else if (code_depth_ == 0 && codes.contains(name)) {
    open_code(attributes);
  }
}

// Many tools leave a code empty, and say at most what type it is.
void TranslationUnits::open_code(const XmlAttributes& attributes) {
  static const std::set<std::string> breaks{"lb", "pb", "cb", "tab", "x-tab", "xlf:lb", "xlf:pb"};
  static const std::set<std::string> marks{"index", "image", "fnote", "enote"};
  const auto first_of = [&](std::initializer_list<const char*> names, const std::string& otherwise) {
    for (const char* name : names) {
      if (std::string value = attributes.value_of(name); !value.empty()) return value;
    }
    return otherwise;
  };
  const std::string type = first_of({"subType", "ctype", "type"}, "");
  empty_code_ = breaks.contains(type)  ? " "
                : marks.contains(type) ? ""
                                       : "{" + first_of({"x", "id"}, "1") + "}";
  code_depth_ = depth();
  code_.clear();
}

void TranslationUnits::close_element(std::string_view name) {
  if (depth() == code_depth_) {
    code_depth_ = 0;
    const bool standalone = name == "ph" || name == "ut" || name == "x";
    if (!code_.empty()) {
      add_text(is_blank(code_) || empty_code_ == " " ? " " : text_of_inline_code(code_, standalone));
    } else if (standalone) {
      add_text(empty_code_);
    }
  } else if (depth() == segment_depth_) {
    segment_depth_ = 0;
    make_one_line(unit_->variants.back().text);
  } else if (segment_depth_ == 0) {
    close_structure(name);
  }
}

void TranslationUnits::add_text(std::string_view part) {
  // Deeper within a code is a separate flow of text, such as a footnote.
  if (segment_depth_ == 0 || (code_depth_ != 0 && depth() > code_depth_)) return;
  count_bytes(part.size());
  std::string& text = code_depth_ == 0 ? unit_->variants.back().text : code_;
  text += part.substr(text.ends_with(' ') && part.starts_with(' ') ? 1 : 0);
}

void TranslationUnits::count_bytes(std::size_t bytes) {
  unit_->bytes += bytes;
  if (unit_->bytes > max_line_bytes)
    refuse("this unit goes on past the limit of " + format_count(max_line_bytes, "byte"),
           "remove or split it");
}

}  // namespace verto::data
