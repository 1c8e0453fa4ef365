#include "model/architecture.h"

#include <cmath>

namespace verto::model {

Choices<Tying> tying_choices() {
  return {{"all", Tying::all}, {"target", Tying::target}, {"none", Tying::none}};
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

std::vector<float> position_table(const Architecture& architecture, std::int64_t positions) {
  const std::int64_t width = architecture.width;
  const std::int64_t sines = (width + 1) / 2;
  const bool halves = architecture.position_layout == PositionLayout::halves;
  std::vector<float> table(positions * width);
  for (std::int64_t i = 0; i < sines; ++i) {
    const double frequency = std::pow(10000.0, -2.0 * static_cast<double>(i) / static_cast<double>(width));
    const std::int64_t sine_column = halves ? i : 2 * i;
    const std::int64_t cosine_column = halves ? sines + i : (2 * i) + 1;
    for (std::int64_t position = 0; position < positions; ++position) {
      const double angle = static_cast<double>(position) * frequency;
      table[(position * width) + sine_column] = static_cast<float>(std::sin(angle));
      if (cosine_column < width)
        table[(position * width) + cosine_column] = static_cast<float>(std::cos(angle));
    }
  }
  return table;
}

}  // namespace verto::model
