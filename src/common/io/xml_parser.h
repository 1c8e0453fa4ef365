#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

namespace verto {

// The attributes of an element, while it is being opened.
struct XmlAttributes {
  const unsigned char** fields;
  int count;

  [[nodiscard]] std::string value_of(std::string_view local_name) const;  // empty if there is none
};

// What diagnostics say of one XML file.
struct XmlFile {
  std::string name;
  std::string form;  // such as "TMX"

  std::string remedy;  // for one that is not well formed
  std::string encoding_key;
  int max_depth = 64;
};

// Parses a stream of XML, and refuses one that is not well formed. Nothing is fetched, and no entity is
// expanded. Names are given without their prefix.
class XmlParser {
 public:
  // Unless it `follows_declaration`, the bytes are UTF-8 whatever the file says.
  explicit XmlParser(XmlFile file, bool follows_declaration = false);
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;
  virtual ~XmlParser();

  void feed(std::string_view bytes, bool are_last);

 protected:
  virtual void open_element(std::string_view /*name*/, const XmlAttributes& /*attributes*/) {}
  virtual void close_element(std::string_view /*name*/) {}
  virtual void add_text(std::string_view /*text*/) {}

  [[nodiscard]] int depth() const { return depth_; }  // 1 for the root, as it opens and as it closes
  [[nodiscard]] std::int64_t line() const;
  // Without advice, the file's own remedy is given.
  [[noreturn]] void refuse(const std::string& fact, const std::string& advice = {}) const;

 private:
  struct Context;

  XmlFile file_;
  std::unique_ptr<Context> context_;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  int depth_ = 0;
};

}  // namespace verto
