#include "convert/huggingface/tensor_list.h"

#include <algorithm>

namespace verto::convert::huggingface {

void TensorList::add(std::string name, Shape shape, std::span<const float> values) {
  specs_.push_back({std::move(name), std::move(shape)});
  values_.push_back(values);
}

void TensorList::add_layers(const Lineage& names, const model::Model& model) {
  const model::Architecture& architecture = model.description.info.architecture;
  const model::TensorTable table(architecture);
  const model::TensorValues values = model::tensor_values(table, model.weights);
  for (const NamedPart& part :
       layer_parts(names, table, {architecture.feed_forward, architecture.feed_forward})) {
    const std::int64_t rows = part.shape.axes().front().size;
    const std::int64_t columns = part.shape.count() / rows;
    add(names.prefix + part.name, part.shape,
        values[part.slot].subspan(part.first_row * columns, (rows - part.unused_rows) * columns));
  }
}

void TensorList::write(const std::filesystem::path& path) const {
  const auto stream = [&](const model::TensorSink& sink) {
    for (std::size_t index = 0; index < specs_.size(); ++index) {
      const std::span<const float> values = values_[index];
      const std::vector<float> zeros(specs_[index].shape.count() - values.size());
      if (!zeros.empty()) sink(index, 0, zeros);
      const std::size_t step = model::stream_step(specs_[index]);
      for (std::size_t first = 0; first < values.size(); first += step)
        sink(index, zeros.size() + first, values.subspan(first, std::min(step, values.size() - first)));
    }
  };
  model::write_safetensors(path, specs_, stream, R"({"format":"pt"})");
}

}  // namespace verto::convert::huggingface
