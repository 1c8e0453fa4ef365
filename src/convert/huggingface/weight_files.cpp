#include "convert/huggingface/weight_files.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.h"
#include "convert/huggingface/pickle.h"
#include "convert/huggingface/torch_file.h"
#include "model/safetensors_header.h"

namespace verto::convert::huggingface {
namespace {

// A clone may have fetched only one of its large files.
std::string choose_weight_file(const Repository& repository) {
  const std::array<std::string, 4> names{"model.safetensors", "model.safetensors.index.json",
                                         "pytorch_model.bin", "pytorch_model.bin.index.json"};
  for (const std::string& name : names) {
    if (repository.holds(name)) return name;
  }
  for (const std::string& name : names) {
    if (repository.lists(name)) return name;
  }
  throw Error(
      Diagnostic::error("incomplete-download", "the model's folder has no weights that Verto reads")
          .at(repository.folder().string(), "has neither model.safetensors nor pytorch_model.bin")
          .fixed_by("download one of those; weights for TensorFlow, Flax, Rust or ONNX do not serve"));
}

std::set<std::string> shards_of(const Repository& repository, const std::string& index) {
  std::set<std::string> names;
  for (const Json& name : repository.settings(index).value("weight_map", Json())) {
    if (!name.is_string() || name.get<std::string>().find('/') != std::string::npos)
      throw Error(
          damaged_file(repository.folder() / index, "names a shard outside its folder", download_remedy));
    names.insert(name.get<std::string>());
  }
  return names;
}

Diagnostic unsafe_pickle(const std::filesystem::path& path, std::string_view global) {
  return Diagnostic::error("unsafe-pickle",
                           "the weights hold more than tensors of float32, float16 or bfloat16")
      .at(path.string(), "refers to " + quote(global) + ", which was not run")
      .fixed_by(
          "use the model's model.safetensors; or, only if you trust the file, load it in Python and call "
          "save_pretrained");
}

}  // namespace

TensorViews read_safetensors_views(std::string_view bytes) {
  ByteCursor cursor(bytes);
  const std::uint64_t length = cursor.number(8);
  if (length > model::max_safetensors_header_bytes) throw Unreadable("is not a safetensors file");
  const std::string_view header = cursor.take(length);
  TensorViews views;
  for (const model::StoredTensor& tensor :
       model::parse_safetensors_header(header, std::ssize(cursor.rest()))) {
    TensorView view{tensor.type, cursor.rest().substr(tensor.begin), tensor.sizes};
    view.strides.assign(view.sizes.size(), 1);
    for (std::size_t axis = view.sizes.size(); tensor.end > tensor.begin && axis > 1; --axis)
      view.strides[axis - 2] = view.strides[axis - 1] * view.sizes[axis - 1];
    views[tensor.name] = std::move(view);
  }
  return views;
}

WeightFiles::WeightFiles(const Repository& repository) {
  const std::string name = choose_weight_file(repository);
  origin = repository.require(name);
  for (const std::string& shard : name.ends_with(".json") ? shards_of(repository, name) : std::set{name}) {
    for (auto& [tensor, view] : map_file(repository.require(shard)))
      tensors[without_model_prefix(tensor)] = std::move(view);
  }
}

std::string without_model_prefix(const std::string& name) {
  return name.starts_with("model.") ? name.substr(name.find('.') + 1) : name;
}

void WeightFiles::read_row(const std::string& name, std::int64_t row, std::span<float> values) {
  const TensorView& view = tensors.at(name);
  const std::int64_t columns = view.sizes.back();
  view.read_row(row, values);
  if (const auto update = updates.find(name); update != updates.end()) {
    const auto& [by_row, by_column] = update->second;
    const std::int64_t rank = std::ssize(by_column) / columns;
    for (std::int64_t index = 0; index < rank; ++index) {
      const float factor = by_row[(row * rank) + index];
      for (std::int64_t column = 0; column < columns; ++column)
        values[column] += factor * by_column[(index * columns) + column];
    }
  }
  constexpr std::int64_t most_values_held = 16 << 20;
  values_read_ += columns;
  if (values_read_ < most_values_held) return;
  values_read_ = 0;
  for (const MappedFile& file : files_) file.release_pages();
}

std::int64_t WeightFiles::mapped_bytes() const {
  std::int64_t bytes = 0;
  for (const MappedFile& file : files_) bytes += std::ssize(file.bytes());
  return bytes;
}

TensorViews WeightFiles::map_file(const std::filesystem::path& path) {
  const MappedFile& file = files_.emplace_back(path);
  try {
    return path.extension() == ".safetensors" ? read_safetensors_views(file.bytes())
                                              : read_torch_file(file.bytes(), [&] { file.release_pages(); });
  } catch (const ForbiddenGlobal& global) {
    throw Error(unsafe_pickle(path, global.what()));
  } catch (const Unreadable& problem) {
    throw Error(damaged_file(path, problem.what(), download_remedy));
  } catch (const model::UnsoundHeader& problem) {
    throw Error(damaged_file(path, problem.what(), download_remedy));
  }
}

}  // namespace verto::convert::huggingface
