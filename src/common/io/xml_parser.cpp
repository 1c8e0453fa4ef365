#include "common/io/xml_parser.h"

#include <fmt/format.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include "verto/diagnostic.h"

namespace verto {
namespace {

std::string_view xml_text(const xmlChar* text) {
  return reinterpret_cast<const char*>(text);
}

}  // namespace

// libxml2 gives five pointers for each: its name, prefix and namespace, and its value's start and end.
std::string XmlAttributes::value_of(std::string_view local_name) const {
  for (const xmlChar** field = fields; field != fields + (5 * std::ptrdiff_t{count}); field += 5) {
    if (xml_text(field[0]) == local_name) return {field[3], field[4]};
  }
  return {};
}

struct XmlParser::Context {
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser{
      nullptr, [](xmlParserCtxt* context) {
        xmlFreeDoc(context->myDoc);  // which the library makes for declared entities
        xmlFreeParserCtxt(context);
      }};

  // No exception may pass through the library.
  static void handle(void* self, const auto& event) {
    XmlParser& parser = *static_cast<XmlParser*>(self);
    if (parser.failure_) return;
    try {
      event(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
  }

  static void take_fault(const XmlParser& parser, const xmlError& fault) {
    // An entity that only a DTD could define is a mere warning to the parser, and its text would be lost.
    if (fault.level != XML_ERR_FATAL && fault.code != XML_WAR_UNDECLARED_ENTITY) return;
    const std::string_view message = fault.message == nullptr ? "it is not well-formed XML" : fault.message;
    const std::string fact(message.substr(0, message.find('\n')));
    if (fault.code == XML_ERR_INVALID_ENCODING && !parser.file_.encoding_key.empty())
      parser.refuse(fact, fmt::format("set {} to the one it was saved in, such as windows-1252",
                                      parser.file_.encoding_key));
    parser.refuse(parser.has_ended_ && parser.depth_ > 0 ? "the file is cut short: " + fact : fact);
  }
};

XmlParser::XmlParser(XmlFile file, bool follows_declaration)
    : file_(std::move(file)), context_(std::make_unique<Context>()) {
  xmlSAXHandler events{};
  events.initialized = XML_SAX2_MAGIC;
  events.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                             const xmlChar**, int count, int, const xmlChar** fields) {
    Context::handle(self, [&](XmlParser& parser) {
      if (++parser.depth_ > parser.file_.max_depth)
        parser.refuse(fmt::format("its markup is nested past the limit of {} levels", parser.file_.max_depth),
                      "remove that part");
      parser.open_element(xml_text(name), {fields, count});
    });
  };
  events.endElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*) {
    Context::handle(self, [&](XmlParser& parser) {
      parser.close_element(xml_text(name));
      --parser.depth_;
    });
  };
  events.characters = events.cdataBlock =
      events.ignorableWhitespace = [](void* self, const xmlChar* text, int size) {
        Context::handle(self, [&](XmlParser& parser) {
          parser.add_text({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
        });
      };
  events.entityDecl = [](void* self, const xmlChar*, int, const xmlChar*, const xmlChar*, xmlChar*) {
    Context::handle(self, [](XmlParser& parser) {
      parser.refuse("it declares an entity, and entities are never fetched or expanded",
                    "write the text out where each entity is used, and remove the declarations");
    });
  };
  events.serror = [](void* self, const xmlError* fault) {
    Context::handle(self, [&](XmlParser& parser) { Context::take_fault(parser, *fault); });
  };
  context_->parser.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
  if (!context_->parser) throw std::bad_alloc();
  xmlCtxtUseOptions(context_->parser.get(),
                    XML_PARSE_NONET | (follows_declaration ? 0 : XML_PARSE_IGNORE_ENC));
}

XmlParser::~XmlParser() = default;

void XmlParser::feed(std::string_view bytes, bool are_last) {
  const auto parse = [&](std::string_view block) {
    xmlParseChunk(context_->parser.get(), block.data(), static_cast<int>(block.size()), has_ended_ ? 1 : 0);
    if (failure_) std::rethrow_exception(failure_);
  };
  // The library refuses a block of many megabytes.
  constexpr std::size_t block_bytes = 1 << 16;
  for (std::size_t start = 0; start < bytes.size(); start += block_bytes)
    parse(bytes.substr(start, block_bytes));
  has_ended_ = are_last;
  if (are_last) parse({});
}

std::int64_t XmlParser::line() const {
  return xmlSAX2GetLineNumber(context_->parser.get());
}

void XmlParser::refuse(const std::string& fact, const std::string& advice) const {
  const std::string message = fmt::format("{} cannot be read as {}", file_.name, file_.form);
  throw Error((file_.form == "TMX" ? Diagnostic::error("malformed-tmx", message)
                                   : Diagnostic::error("malformed-document", message))
                  .at(fmt::format("{}:{}", file_.name, line()), fact)
                  .fixed_by(advice.empty() ? file_.remedy : advice));
}

}  // namespace verto
