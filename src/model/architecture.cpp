#include "model/architecture.h"

#include <fmt/format.h>

namespace verto::model {

Choices<Tying> tying_choices() {
  return {{"all", Tying::all}, {"target", Tying::target}, {"none", Tying::none}, {"inputs", Tying::inputs}};
}

std::vector<std::string> unsupported_features(const Architecture& architecture,
                                              const std::set<std::string>& supported) {
  std::vector<std::string> keys;
  for_each_feature([&](const char* key, auto member, const auto& /*limits*/, const char* /*help*/) {
    if (architecture.*member != Architecture().*member && !supported.contains(key)) keys.emplace_back(key);
  });
  return keys;
}

void declare_keys(Architecture& architecture, OptionSet& options) {
  for_each_field([&](const char* key, auto member, const auto& limits, const std::string& help) {
    if (help.empty()) return;
    if constexpr (requires { options.add(key, architecture.*member, limits, help); }) {
      options.add(key, architecture.*member, limits, help);
    } else if constexpr (std::is_same_v<decltype(member), bool Architecture::*>) {
      options.add(key, architecture.*member, help);
    }
  });
}

std::vector<Evidence> impossible_sizes(const Architecture& architecture) {
  std::vector<Evidence> sizes;
  if (architecture.head_size == 0 && architecture.width % architecture.heads != 0)
    sizes.push_back({"heads", fmt::format("is {}, which does not divide the width, {}", architecture.heads,
                                          architecture.width)});
  if (architecture.attention_width() > max_width)
    sizes.push_back({"head_size", fmt::format("is {}, too much for so many heads", architecture.head_size)});
  const std::int64_t buckets = architecture.relative_buckets;
  if (buckets > 0 && (buckets < 4 || buckets / 2 >= architecture.relative_max_distance))
    sizes.push_back({"relative_buckets",
                     fmt::format("is {}, but must be from 4 to under twice the greatest distance", buckets)});
  return sizes;
}

}  // namespace verto::model
