#include "convert/huggingface/torch_file.h"

#include <fmt/format.h>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/text.h"
#include "convert/huggingface/pickle.h"

namespace verto::convert::huggingface {
namespace {

using PickleKind = PickleObject::Kind;

// The storages come first, in the order of ValueType.
constexpr auto torch_globals = std::to_array<std::string_view>(
    {"torch.FloatStorage", "torch.HalfStorage", "torch.BFloat16Storage", "torch._utils._rebuild_tensor",
     "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter",
     "torch._utils._rebuild_parameter_with_state"});

constexpr std::size_t most_torch_tensors = 100'000;
constexpr std::size_t most_torch_axes = 8;
constexpr std::size_t longest_torch_name = 256;

// A tensor whose values are yet to be found.
struct PickledTensor {
  std::string_view name;
  std::string_view storage;  // its key
  std::int64_t offset = 0;   // in values
  TensorView view;
};

// Finds tensors in a pickle, and refuses anything that has another form.
class StateReader {
 public:
  explicit StateReader(ByteCursor& cursor) : pickle_(read_pickle(cursor, torch_globals)) {}

  [[nodiscard]] const PickleObject& root() const { return pickle_.objects[pickle_.root]; }

  [[nodiscard]] const PickleObject& item(const PickleObject& owner, std::size_t index,
                                         PickleKind kind) const {
    require(index < owner.items.size() && pickle_.objects[owner.items[index]].kind == kind);
    return pickle_.objects[owner.items[index]];
  }

  [[nodiscard]] std::string_view name(const PickleObject& owner, std::size_t index) const {
    const std::string_view text = item(owner, index, PickleKind::text).text;
    require(text.size() <= longest_torch_name);
    return text;
  }

  [[nodiscard]] std::vector<PickledTensor> tensors() const {
    require(root().kind == PickleKind::dictionary && root().items.size() <= 2 * most_torch_tensors);
    std::vector<PickledTensor> found;
    for (std::size_t index = 0; index < root().items.size(); index += 2) {
      const PickleObject& call = item(root(), index + 1, PickleKind::call);
      const bool is_parameter = call.text.starts_with("torch._utils._rebuild_parameter");
      found.push_back(tensor(name(root(), index), is_parameter ? item(call, 0, PickleKind::call) : call));
    }
    return found;
  }

 private:
  static void require(bool holds) {
    if (!holds)
      throw Unreadable("is not a plain dictionary of tensors, as torch.save(model.state_dict()) writes");
  }

  [[nodiscard]] std::int64_t count(const PickleObject& owner, std::size_t index) const {
    const std::int64_t number = item(owner, index, PickleKind::number).number;
    require(number >= 0);
    return number;
  }

  [[nodiscard]] std::vector<std::int64_t> counts(const PickleObject& owner, std::size_t index) const {
    const PickleObject& tuple = item(owner, index, PickleKind::sequence);
    require(tuple.items.size() <= most_torch_axes);
    std::vector<std::int64_t> numbers(tuple.items.size());
    for (std::size_t axis = 0; axis < numbers.size(); ++axis) numbers[axis] = count(tuple, axis);
    return numbers;
  }

  // _rebuild_tensor(("storage", type, key, device, size[, None]), offset, sizes, strides, ...)
  [[nodiscard]] PickledTensor tensor(std::string_view tensor_name, const PickleObject& call) const {
    require(call.text.starts_with("torch._utils._rebuild_tensor"));
    const PickleObject& storage = item(call, 0, PickleKind::persistent);
    const std::string_view type = item(storage, 1, PickleKind::global).text;
    require(type.ends_with("Storage"));
    if (storage.items.size() > 5) static_cast<void>(item(storage, 5, PickleKind::none));
    const TensorView view{
        .type = static_cast<model::ValueType>(std::ranges::find(torch_globals, type) - torch_globals.begin()),
        .sizes = counts(call, 2),
        .strides = counts(call, 3)};
    require(view.sizes.size() == view.strides.size());
    return {tensor_name, name(storage, 2), count(call, 1), view};
  }

  Pickle pickle_;
};

bool lies_within(const PickledTensor& tensor, std::int64_t stored_values) {
  std::int64_t last = tensor.offset;
  for (std::size_t axis = 0; axis < tensor.view.sizes.size(); ++axis) {
    std::int64_t reach = 0;
    if (tensor.view.sizes[axis] == 0) return tensor.offset <= stored_values;
    if (__builtin_mul_overflow(tensor.view.sizes[axis] - 1, tensor.view.strides[axis], &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  return last < stored_values;
}

using Storages = std::map<std::string_view, std::string_view>;  // bytes by key

TensorViews place_in_storages(std::vector<PickledTensor> tensors, const Storages& storages) {
  TensorViews views;
  for (PickledTensor& tensor : tensors) {
    const auto storage = storages.find(tensor.storage);
    const std::int64_t value_bytes = model::bytes_of(tensor.view.type);
    if (storage == storages.end() || !lies_within(tensor, std::ssize(storage->second) / value_bytes))
      throw Unreadable("does not hold all the values of " + quote(tensor.name));
    tensor.view.bytes = storage->second.substr(tensor.offset * value_bytes);
    views[std::string(tensor.name)] = std::move(tensor.view);
  }
  return views;
}

// The files of a zip archive, as views of its bytes. torch.save compresses none, and libarchive then lends
// the bytes that it was given.
std::map<std::string, std::string_view> read_stored_entries(std::string_view bytes,
                                                            const std::function<void()>& between_blocks) {
  constexpr std::size_t block_bytes = 32 << 20;
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(reader.get());
  const auto reason = [&] {
    const char* text = archive_error_string(reader.get());
    return std::string_view(text == nullptr ? "" : text);
  };
  std::map<std::string, std::string_view> entries;
  std::size_t claimed = 0;  // so that entries which overlap cannot multiply the work
  archive_entry* entry = nullptr;
  int status = archive_read_open_memory2(reader.get(), bytes.data(), bytes.size(), block_bytes);
  while (status == ARCHIVE_OK && (status = archive_read_next_header(reader.get(), &entry)) >= ARCHIVE_WARN &&
         status != ARCHIVE_EOF) {
    // The folder has the file's name, which the locale may be unable to spell.
    const char* spelt = archive_entry_pathname(entry);
    const std::string name = spelt == nullptr ? "" : spelt;
    const void* block = nullptr;
    std::size_t size = 0;
    for (la_int64_t offset = 0;
         (status = archive_read_data_block(reader.get(), &block, &size, &offset)) == ARCHIVE_OK;) {
      if (size == 0) continue;
      // A block that straddles two of the reader's is a copy, but still follows the one before it in the
      // file.
      const char* start = offset == 0 ? static_cast<const char*>(block) : entries[name].data();
      if (start < bytes.data() || start >= bytes.data() + bytes.size() ||
          offset + size > bytes.size() - (start - bytes.data()))
        break;
      entries[name] = {start, offset + size};
      between_blocks();
    }
    if (!std::string_view(archive_format_name(reader.get())).ends_with("(uncompressed)") ||
        status == ARCHIVE_OK)
      throw Unreadable(fmt::format("holds {} compressed, so it is not as torch.save wrote it", quote(name)));
    // PyTorch can be told to leave the checksums at zero.
    if (status != ARCHIVE_EOF && !reason().ends_with("should be 0x0"))
      throw Unreadable(fmt::format("holds {}, which does not match its size or checksum", quote(name)));
    status = (claimed += entries[name].size()) <= bytes.size() ? ARCHIVE_OK : ARCHIVE_FATAL;
  }
  if (status != ARCHIVE_EOF) throw Unreadable("is a zip archive that is cut short or damaged");
  return entries;
}

// One folder of any name holds data.pkl, and each storage as data/KEY.
TensorViews read_zip_layout(std::string_view bytes, const std::function<void()>& between_blocks) {
  std::map<std::string_view, std::string_view> files;
  Storages storages;
  const auto entries = read_stored_entries(bytes, between_blocks);
  for (const auto& [path, contents] : entries) {
    const std::string_view name = std::string_view(path).substr(path.find('/') + 1);
    files[name] = contents;
    if (name.starts_with("data/")) storages[name.substr(name.find('/') + 1)] = contents;
  }
  if (!files.contains("data.pkl")) throw Unreadable("is a zip archive, but not one that torch.save wrote");
  if (files["byteorder"] == "big") throw Unreadable("was saved on a big-endian machine");
  ByteCursor cursor(files["data.pkl"]);
  return place_in_storages(StateReader(cursor).tensors(), storages);
}

// Pickles of a magic number, a version, the machine, the tensors and the storages' keys. Then each storage,
// after its number of values. The values are little-endian whatever the machine.
TensorViews read_legacy_layout(std::string_view bytes) {
  constexpr std::string_view magic_number = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  ByteCursor cursor(bytes);
  if (!bytes.starts_with('\x80') || StateReader(cursor).root().text != magic_number)
    throw Unreadable("is not a file that torch.save wrote");
  read_pickle(cursor, {});
  read_pickle(cursor, {});
  std::vector<PickledTensor> tensors = StateReader(cursor).tensors();
  std::map<std::string_view, model::ValueType> types;
  for (const PickledTensor& tensor : tensors) types[tensor.storage] = tensor.view.type;

  const StateReader keys(cursor);
  Storages storages;
  for (std::size_t index = 0; index < keys.root().items.size(); ++index) {
    const std::string_view key = keys.name(keys.root(), index);
    if (!types.contains(key)) throw Unreadable("holds values that belong to no tensor");
    const std::uint64_t values = std::min<std::uint64_t>(cursor.number(8), bytes.size());
    storages[key] = cursor.take(values * model::bytes_of(types[key]));
  }
  return place_in_storages(std::move(tensors), storages);
}

}  // namespace

TensorViews read_torch_file(std::string_view bytes, const std::function<void()>& between_blocks) {
  return bytes.starts_with("PK") ? read_zip_layout(bytes, between_blocks) : read_legacy_layout(bytes);
}

}  // namespace verto::convert::huggingface
