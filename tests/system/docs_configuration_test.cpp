#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/files.h"
#include "common/safe_write.h"
#include "pipeline/config/keys.h"
#include "support/locations.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

Config config_with_preset(const std::string& preset) {
  Scratch folder;
  Findings findings;
  return load_config(folder.write("c.yaml", "data: {train: {repeat: 1}}"), {"model.preset=" + preset},
                     findings);
}

std::string default_of(const Option& option, const std::string& key, const Origins& origins) {
  if (origins.of(key).starts_with("preset")) return "the preset's";
  static const std::set<std::string> fitted{
      "model.preset",      "model.dropout",         "train.weight_decay", "train.average_decay",
      "train.consistency", "train.both_directions", "train.recase"};
  if (fitted.contains(key)) return "`auto`";
  const std::vector<std::string> values = option.get();
  if (!values.empty()) return fmt::format("`{}`", values.front());
  return option.expects.ends_with(", or auto") ? "`auto`" : "";
}

std::string key_table(const Section& section, const Origins& origins) {
  std::string table = "| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Option& option : section.options.all()) {
    table += fmt::format("| `{}` | {} | {} | {} |\n", option.key,
                         default_of(option, full_key(section.name, option.key), origins),
                         option.expects.substr(0, option.expects.find(", or auto")), option.help);
  }
  return table;
}

std::string preset_table() {
  std::string table = "| Preset | Layers | Width | Feed-forward | Heads |\n|---|---|---|---|---|\n";
  for (const std::string& name : names_of(preset_choices())) {
    const Architecture model = config_with_preset(name).model.architecture;
    table += fmt::format("| `{}` | {}+{} | {} | {} | {} |\n", name, model.encoder_layers,
                         model.decoder_layers, model.width, model.feed_forward, model.heads);
  }
  return table;
}

TEST(ConfigurationPage, HoldsTheDeclaredKeys) {
  const std::filesystem::path path = source_root() / "docs/configuration.md";
  const std::string page = read_file(path, 1 << 20);
  std::string current = page;
  const auto fill = [&](const std::string& name, const std::string& table) {
    const std::string opening = fmt::format("<!-- generated: {} -->\n", name);
    const std::size_t found = current.find(opening);
    ASSERT_NE(found, std::string::npos) << "the page needs " << opening;
    const std::size_t start = found + opening.size();
    current.replace(start, current.find("<!-- end -->", start) - start, table);
  };
  Config config = config_with_preset("");
  for (const Section& section : sections_of(config)) {
    fill(section.name.empty() ? "top level" : section.name, key_table(section, config.origins));
  }
  fill("presets", preset_table());

  if (std::getenv("VERTO_REWRITE_DOCS") != nullptr) {
    write_file(path, current);
  } else {
    EXPECT_EQ(page, current) << "run this test with VERTO_REWRITE_DOCS=1 to rewrite the tables";
  }
}

}  // namespace
}  // namespace verto::testing
