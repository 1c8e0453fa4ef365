#include "convert/ctranslate2/model_file.h"

#include <bit>

#include "common/safe_write.h"

namespace verto::convert {
namespace {

static_assert(std::endian::native == std::endian::little);

class Ct2Writer {
 public:
  explicit Ct2Writer(const std::filesystem::path& path) : file_(path) {}

  template <typename Stored>
  void number(auto value) {
    const auto stored = static_cast<Stored>(value);
    raw(std::span(&stored, 1));
  }

  void text(const std::string& text) {
    number<std::uint16_t>(text.size() + 1);
    raw(std::span(text.c_str(), text.size() + 1));
  }

  void operator()(std::int8_t value) { array({}, Type::int8, std::span(&value, 1)); }
  void operator()(std::int16_t value) { array({}, Type::int16, std::span(&value, 1)); }
  void operator()(std::int32_t value) { array({}, Type::int32, std::span(&value, 1)); }
  void operator()(float value) { array({}, Type::float32, std::span(&value, 1)); }
  void operator()(const Ct2Tensor& tensor) { array(tensor.sizes, Type::float32, tensor.values); }

  void commit() { file_.commit(); }

 private:
  enum class Type : std::uint8_t { float32, int8, int16, int32 };

  void raw(auto values) { file_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()}); }

  void array(const std::vector<std::int64_t>& sizes, Type type, auto values) {
    number<std::uint8_t>(sizes.size());
    for (const std::int64_t size : sizes) number<std::uint32_t>(size);
    number<std::uint8_t>(type);
    number<std::uint32_t>(values.size_bytes());
    raw(values);
  }

  AtomicFile file_;
};

// From each further name of a tensor to its first.
std::map<std::string, std::string> find_ct2_aliases(const Ct2Variables& variables) {
  std::map<const float*, std::string> first_names;
  std::map<std::string, std::string> aliases;
  for (const auto& [name, variable] : variables) {
    const auto* tensor = std::get_if<Ct2Tensor>(&variable);
    if (tensor == nullptr) continue;
    const auto [first, is_new] = first_names.emplace(tensor->values.data(), name);
    if (!is_new) aliases[name] = first->second;
  }
  return aliases;
}

}  // namespace

void write_ct2_model_file(const std::filesystem::path& path, const Ct2Variables& variables) {
  constexpr int binary_version = 6;
  constexpr int specification_revision = 7;
  const std::map<std::string, std::string> aliases = find_ct2_aliases(variables);

  Ct2Writer writer(path);
  writer.number<std::uint32_t>(binary_version);
  writer.text("TransformerSpec");
  writer.number<std::uint32_t>(specification_revision);
  writer.number<std::uint32_t>(variables.size() - aliases.size());
  for (const auto& [name, variable] : variables) {
    if (aliases.contains(name)) continue;
    writer.text(name);
    std::visit(writer, variable);
  }
  writer.number<std::uint32_t>(aliases.size());
  for (const auto& [alias, name] : aliases) {
    writer.text(alias);
    writer.text(name);
  }
  writer.commit();
}

}  // namespace verto::convert
