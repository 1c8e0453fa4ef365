#include "model/disagreement.h"

#include <fmt/ranges.h>

#include <unordered_map>

#include "common/text.h"
#include "model/architecture_json.h"
#include "model/tensor_table.h"

namespace verto::model {
namespace {

std::string name_and_shape(const TensorSpec& tensor) {
  return fmt::format("{} is {}", tensor.name, to_string(tensor.shape));
}

// For two tables that differ in one field: the tensors that it resizes, or else adds or removes.
TensorGroup touched_tensors(const TensorTable& found, const TensorTable& expected) {
  std::unordered_map<std::string_view, const Shape*> unclaimed;
  for (const TensorSpec& tensor : expected.tensors) unclaimed.emplace(tensor.name, &tensor.shape);
  TensorGroup group;
  for (const TensorSpec& tensor : found.tensors) {
    const auto wanted = unclaimed.extract(tensor.name);
    if (!wanted) {
      group.add(fmt::format("{} {} is extra", tensor.name, to_string(tensor.shape)));
    } else if (*wanted.mapped() != tensor.shape) {
      group.add(name_and_shape(tensor));
    }
  }
  for (const TensorSpec& tensor : expected.tensors) {
    if (unclaimed.contains(tensor.name))
      group.add(fmt::format("{} {} is missing", tensor.name, to_string(tensor.shape)));
  }
  return group;
}

// What the tensors show of a field, which has its expected value in `changed`.
std::string describe_field(const Disagreement& field, const Architecture& found,
                           const Architecture& changed) {
  const TensorTable table(found);
  TensorGroup group = touched_tensors(table, TensorTable(changed));
  if (group.count == 0 && field.key == "source_vocab") {
    group.add(name_and_shape(table.tensors[table.encoder.embedding]));  // tied to the output
  }
  if (field.is_vocabulary() || field.key == "width" || field.key == "feed_forward") return group.summary();
  return fmt::format("{} is {}{}{}", field.key, field.found, group.count > 0 ? ": " : "", group.summary());
}

}  // namespace

void TensorGroup::add(std::string fact) {
  if (count++ == 0) first = std::move(fact);
}

std::string TensorGroup::summary() const {
  return count <= 1 ? first
                    : fmt::format("{}, and likewise {}", first, format_count(count - 1, "more tensor"));
}

std::vector<Disagreement> compare_architectures(const Architecture& found, const Architecture& expected) {
  std::vector<Disagreement> disagreements;
  for_each_field([&](const char* key, auto member, const auto& /*limits*/, const char* /*help*/) {
    if (found.*member == expected.*member) return;
    Architecture changed = found;
    changed.*member = expected.*member;
    Disagreement& field = disagreements.emplace_back(key, field_text(found, key), field_text(expected, key));
    field.fact = describe_field(field, found, changed);
  });
  return disagreements;
}

}  // namespace verto::model
