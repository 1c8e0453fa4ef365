#include "data/formats/tmx_units.h"

#include <fmt/format.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <deque>
#include <exception>
#include <set>

#include "common/io/file_extension.h"
#include "common/io/line_reader.h"
#include "common/io/markup.h"
#include "common/io/text_stream.h"
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto::data {
namespace {

constexpr int max_xml_depth = 64;
constexpr const char* export_again = "mend the file there, or export the memory again as TMX";

std::string_view xml_text(const xmlChar* text) {
  return reinterpret_cast<const char*>(text);
}

// libxml2 gives five pointers for each: its name, prefix and namespace, and its value's start and end.
struct XmlAttributes {
  const xmlChar** fields;
  int count;

  [[nodiscard]] std::string value_of(std::string_view name) const {
    for (const xmlChar** field = fields; field != fields + (5 * std::ptrdiff_t{count}); field += 5) {
      if (xml_text(field[0]) == name) return {field[3], field[4]};
    }
    return {};
  }
};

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

class TmxUnits::Parser {
 public:
  Parser(const CorpusRequest& request, std::pair<TextStream, bool> opened)
      : request_(request), stream(std::move(opened.first)) {
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                               const xmlChar**, int count, int, const xmlChar** fields) {
      handle(self, [&](Parser& parser) { parser.open_element(xml_text(name), {fields, count}); });
    };
    events.endElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*) {
      handle(self, [&](Parser& parser) { parser.close_element(xml_text(name)); });
    };
    events.characters = events.cdataBlock =
        events.ignorableWhitespace = [](void* self, const xmlChar* text, int size) {
          handle(self, [&](Parser& parser) {
            parser.add_text({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
          });
        };
    events.entityDecl = [](void* self, const xmlChar*, int, const xmlChar*, const xmlChar*, xmlChar*) {
      handle(self, [](Parser& parser) {
        parser.refuse("it declares an entity, and entities are never fetched or expanded",
                      "write the text out where each entity is used, and remove the declarations");
      });
    };
    events.serror = [](void* self, const xmlError* fault) {
      handle(self, [&](Parser& parser) { parser.take_fault(*fault); });
    };
    context_.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
    if (!context_) throw std::bad_alloc();
    xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET | (opened.second ? 0 : XML_PARSE_IGNORE_ENC));
  }

  // False at the end of the file.
  bool parse_more() {
    if (has_ended_) return false;
    has_ended_ = stream.pending().empty() && stream.fetch(Wait::yes) == Supply::ended;
    const std::string_view block = stream.pending();
    xmlParseChunk(context_.get(), block.data(), static_cast<int>(block.size()), has_ended_ ? 1 : 0);
    stream.consume(block.size());
    if (failure_) std::rethrow_exception(failure_);
    return true;
  }

 private:
  // No exception may pass through the library.
  static void handle(void* self, const auto& event) {
    Parser& parser = *static_cast<Parser*>(self);
    if (parser.failure_) return;
    try {
      event(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
  }

  void open_element(std::string_view name, const XmlAttributes& attributes) {
    if (depth_ == 0 && name != "tmx")
      refuse(fmt::format("its root element is {}, not \"tmx\"", quote(name)), "export the memory as TMX");
    if (++depth_ > max_xml_depth)
      refuse(fmt::format("its markup is nested past the limit of {} levels", max_xml_depth),
             "remove that unit");
    static const std::set<std::string_view> codes{"bpt", "ept", "it", "ph", "ut"};
    if (is_in_segment_) {
      if (code_depth_ == 0 && codes.contains(name)) open_code(attributes);
    } else if (name == "header") {
      source_language = attributes.value_of("srclang");
      if (source_language == "*all*") source_language.clear();
    } else if (name == "tu") {
      if (unit_) refuse("a unit starts before the last one has ended", export_again);
      unit_ = TmxUnit{.line = xmlSAX2GetLineNumber(context_.get())};
    } else if (name == "tuv") {
      if (!unit_) refuse("the <tu> that starts this unit is missing", export_again);
      count_bytes(unit_->variants.emplace_back(attributes.value_of("lang")).language.size() +
                  sizeof(TmxVariant));
    } else if (name == "seg" && unit_ && !unit_->variants.empty()) {
      is_in_segment_ = unit_->variants.back().has_segment = true;
    }
  }

  // Many tools leave a code empty, and say at most what type it is.
  void open_code(const XmlAttributes& attributes) {
    static const std::set<std::string> breaks{"lb", "pb", "cb", "tab", "x-tab"};
    static const std::set<std::string> marks{"index", "image", "fnote", "enote"};
    const std::string type = attributes.value_of("type");
    const std::string number = attributes.value_of("x");
    empty_code_ = breaks.contains(type)  ? " "
                  : marks.contains(type) ? ""
                                         : "{" + (number.empty() ? "1" : number) + "}";
    code_depth_ = depth_;
    code_.clear();
  }

  void close_element(std::string_view name) {
    if (depth_-- == code_depth_) {
      code_depth_ = 0;
      const bool standalone = name == "ph" || name == "ut";
      if (!code_.empty()) {
        add_text(is_blank(code_) || empty_code_ == " " ? " " : text_of_inline_code(code_, standalone));
      } else if (standalone) {
        add_text(empty_code_);
      }
    } else if (name == "seg" && is_in_segment_ && code_depth_ == 0) {
      is_in_segment_ = false;
      make_one_line(unit_->variants.back().text);
    } else if (name == "tu" && !is_in_segment_ && unit_) {
      if (!unit_->variants.empty()) units.push_back(std::move(*unit_));
      unit_.reset();
    }
  }

  void add_text(std::string_view part) {
    // Deeper within a code is a separate flow of text, such as a footnote.
    if (!is_in_segment_ || (code_depth_ != 0 && depth_ > code_depth_)) return;
    count_bytes(part.size());
    std::string& text = code_depth_ == 0 ? unit_->variants.back().text : code_;
    text += part.substr(text.ends_with(' ') && part.starts_with(' ') ? 1 : 0);
  }

  void count_bytes(std::size_t bytes) {
    unit_->bytes += bytes;
    if (unit_->bytes <= max_line_bytes) return;
    refuse("this unit goes on past the limit of " + format_count(max_line_bytes, "byte"),
           "remove or split it");
  }

  void take_fault(const xmlError& fault) const {
    // An entity that only a DTD could define is a mere warning to the parser, and its text would be lost.
    if (fault.level != XML_ERR_FATAL && fault.code != XML_WAR_UNDECLARED_ENTITY) return;
    const std::string_view message = fault.message == nullptr ? "it is not well-formed XML" : fault.message;
    const std::string fact(message.substr(0, message.find('\n')));
    if (fault.code == XML_ERR_INVALID_ENCODING)
      refuse(fact, fmt::format("set {} to the one it was saved in, such as windows-1252",
                               request_.key("encoding")));
    refuse(has_ended_ && depth_ > 0 ? "the file is cut short: " + fact : fact, export_again);
  }

  [[noreturn]] void refuse(const std::string& fact, const std::string& advice) const {
    throw Error(
        Diagnostic::error("malformed-tmx", fmt::format("{} cannot be read as TMX", request_.corpus.path))
            .at(request_.place(xmlSAX2GetLineNumber(context_.get())), fact)
            .fixed_by(advice));
  }

  CorpusRequest request_;
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context_{
      nullptr, [](xmlParserCtxt* context) {
        xmlFreeDoc(context->myDoc);  // which the library makes for declared entities
        xmlFreeParserCtxt(context);
      }};
  std::exception_ptr failure_;
  bool has_ended_ = false;
  int depth_ = 0;
  std::optional<TmxUnit> unit_;
  bool is_in_segment_ = false;
  int code_depth_ = 0;  // of the open inline code; 0 outside any
  std::string code_;
  std::string empty_code_;  // what that code stands for if it has no content

 public:
  TextStream stream;
  std::deque<TmxUnit> units;  // parsed, and not yet taken
  std::string source_language;
};

TmxUnits::TmxUnits(const CorpusRequest& request)
    : parser_(std::make_unique<Parser>(request, open_xml(request))) {}

TmxUnits::~TmxUnits() = default;

std::optional<TmxUnit> TmxUnits::next() {
  while (parser_->units.empty()) {
    if (!parser_->parse_more()) return std::nullopt;
  }
  TmxUnit unit = std::move(parser_->units.front());
  parser_->units.pop_front();
  return unit;
}

const std::string& TmxUnits::source_language() const {
  return parser_->source_language;
}

std::optional<double> TmxUnits::fraction_read() const {
  return parser_->stream.fraction_read();
}

}  // namespace verto::data
