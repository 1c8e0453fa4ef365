#include "convert/opennmt/commented_config.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/text.h"
#include "pipeline/config/keys.h"

namespace verto::convert {
namespace {

// The user's text with nothing that any YAML reader takes for the end of a line.
std::string comment_text(std::string_view text) {
  std::string shown = printable(text);
  for (const auto& [separator, escape] : {std::pair("\u2028", "\\u2028"), std::pair("\u2029", "\\u2029")}) {
    for (std::size_t at = 0; (at = shown.find(separator, at)) != std::string::npos;) {
      shown.replace(at, std::string_view(separator).size(), escape);
    }
  }
  return shown;
}

std::string shown_entry(const PeerEntry& entry) {
  return fmt::format("{}: {}{}", comment_text(entry.key), comment_text(entry.shown_value()),
                     entry.is_stated ? "" : fmt::format(" ({})", entry.place.source));
}

std::string setting_line(const Option& option, const ConvertedSetting& setting) {
  std::vector<std::string> values;
  std::vector<std::string> sources;
  std::ranges::transform(setting.values, std::back_inserter(values), pipeline::yaml_scalar);
  for (const PeerEntry* entry : setting.sources) {
    // A text that is carried over as it is, such as a path, need not be shown twice.
    const bool repeats = option.kind == Option::Kind::text && option.choices.empty() && entry->is_stated &&
                         std::ranges::count(entry->values, setting.values.front()) > 0;
    sources.push_back(repeats ? comment_text(entry->key) : shown_entry(*entry));
  }
  const bool is_list = option.kind == Option::Kind::list;
  return fmt::format("{}: {}{}{}", option.key,
                     is_list ? fmt::format("[{}]", fmt::join(values, ", ")) : values.front(),
                     sources.empty() ? "" : "  # ", fmt::join(sources, ", "));
}

std::string section_text(const pipeline::Section& section,
                         const std::map<std::string, ConvertedSetting>& settings) {
  const bool is_item = section.name.starts_with("data.train");
  const std::string indent(section.name.empty()           ? 0
                           : is_item                      ? 6
                           : section.name == "data.valid" ? 4
                                                          : 2,
                           ' ');
  std::string text;
  for (const Option& option : section.options.all()) {
    const auto found = settings.find(pipeline::full_key(section.name, option.key));
    if (found == settings.end()) continue;
    const std::string start = is_item && text.empty() ? "    - " : indent;
    if (!found->second.remark.empty()) text += fmt::format("{}# {}\n", indent, found->second.remark);
    text += start + setting_line(option, found->second) + '\n';
  }
  return text;
}

std::string settings_text(const std::map<std::string, ConvertedSetting>& settings) {
  pipeline::Config config{.data = {.valid = {data::CorpusOptions()}}};
  while (settings.contains(pipeline::corpus_section(config.data.train.size()) + ".source"))
    config.data.train.emplace_back();
  std::string yaml;
  for (const pipeline::Section& section : pipeline::sections_of(config)) {
    const std::string text = section_text(section, settings);
    if (text.empty() && section.name != "data") continue;
    if (pipeline::is_top_section(section.name)) yaml += fmt::format("\n{}:\n", section.name);
    if (section.name == pipeline::corpus_section(0)) yaml += "  train:\n";
    if (section.name == "data.valid") yaml += "  valid:\n";
    yaml += text;
  }
  return yaml;
}

// Entries with the same reason stand together, under it.
std::string listing(std::string_view heading, std::vector<const PeerEntry*> entries) {
  if (entries.empty()) return "";
  std::string text = fmt::format("\n# {}\n", heading);
  while (!entries.empty()) {
    const std::string reason = entries.front()->reason;
    text += fmt::format("#   {}\n", comment_text(reason));
    for (const PeerEntry* entry : entries) {
      if (entry->reason == reason) text += fmt::format("#     {}\n", shown_entry(*entry));
    }
    std::erase_if(entries, [&](const PeerEntry* entry) { return entry->reason == reason; });
  }
  return text;
}

}  // namespace

std::vector<const PeerEntry*> listed_entries(PeerConfig& peer, bool that_matter) {
  std::vector<const PeerEntry*> entries;
  for (const PeerEntry& entry : peer.all()) {
    const bool is_left_out = entry.is_stated && !entry.is_carried && !entry.matters;
    if (that_matter ? entry.matters : is_left_out) entries.push_back(&entry);
  }
  return entries;
}

std::string commented_config(const Conversion& conversion, const std::vector<std::string>& files) {
  PeerConfig& peer = conversion.peer();
  return fmt::format(
             "# Converted from {}, for {}.\n# Beside each setting are the keys that it comes from.\n\n",
             comment_text(fmt::to_string(fmt::join(files, ", "))), to_string(peer.toolkit())) +
         settings_text(conversion.settings()) +
         listing("Where this run differs:", listed_entries(peer, true)) +
         listing("Not carried over:", listed_entries(peer, false));
}

}  // namespace verto::convert
