#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.h"
#include "common/io/line_reader.h"
#include "common/sentence.h"
#include "common/text.h"
#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"
#include "model/tags.h"
#include "pipeline/config/keys.h"

namespace verto::convert {
namespace {

// Only the corpus named "valid" is not trained on. One of weight 0 is never drawn from.
std::vector<std::string> py_training_corpora(Conversion& conversion) {
  std::vector<std::string> corpora = conversion.peer().keys_in("data");
  std::erase_if(corpora, [&](const std::string& corpus) {
    return corpus == "data.valid" || conversion.whole(corpus + ".weight").value_or(1) <= 0;
  });
  return corpora;
}

// A prefix of one word is a tag. The transform's own key stands behind a corpus's.
void convert_py_prefix(Conversion& conversion, const std::string& corpus, const std::string& section) {
  const std::string transforms = py_transforms_key(conversion, corpus);
  if (std::ranges::count(conversion.list(transforms), "prefix") == 0) return;
  const auto key_of = [&](const std::string& name) {
    return conversion.peer().find(corpus + '.' + name) != nullptr ? corpus + '.' + name : name;
  };
  if (!is_blank(conversion.text(key_of("tgt_prefix"))))
    conversion.differ(key_of("tgt_prefix"), "Verto puts a tag before sources only");
  const std::string key = key_of("src_prefix");
  std::string tag = model::tag_name(trim_sentence(conversion.text(key)));
  std::erase_if(tag, [](char mark) { return mark == '<' || mark == '>'; });
  if (tag.find(' ') != std::string::npos) {
    conversion.differ(key, "a tag is one word; give the corpus one under the key tag");
  } else if (!tag.empty()) {
    conversion.set(section + ".tag", tag, {key, transforms});
  }
}

void convert_py_corpus(Conversion& conversion, const std::string& corpus, const std::string& section) {
  convert_py_prefix(conversion, corpus, section);
  for (const auto& [theirs, ours] : {std::pair(".path_src", ".source"), std::pair(".path_tgt", ".target")}) {
    const std::string path = conversion.text(corpus + theirs);
    if (!path.empty()) {
      conversion.set(section + ours, path, {corpus + theirs});
      continue;
    }
    conversion.findings().add(
        Diagnostic::error("missing-key", fmt::format("{}{} is required", corpus, theirs))
            .at(conversion.peer().entries_under(corpus).front()->place.to_line(), "this corpus lacks it")
            .fixed_by("give each corpus path_src and path_tgt: Verto trains translation models only"));
  }
}

// 0 if the file cannot be read. A pipe is not opened, since that would use it up.
std::int64_t lines_in_corpus(const std::string& path) {
  std::int64_t lines = 0;
  const bool is_read = is_file(path) && Findings().attempt([&] {
    for (LineReader reader(path); reader.next();) ++lines;
  });
  return is_read ? lines : 0;
}

// A weight is a number of examples in each round, so the passes over a corpus go with weight / size.
void convert_py_weights(Conversion& conversion, const std::vector<std::string>& corpora) {
  if (corpora.size() < 2 || conversion.flag("single_pass")) return;
  std::vector<std::int64_t> sizes;
  sizes.reserve(corpora.size());
  for (const std::string& corpus : corpora) {
    sizes.push_back(lines_in_corpus(conversion.text(corpus + ".path_src")));
    if (sizes.back() > 0) continue;
    conversion.differ(
        corpus + ".path_src",
        "its lines could not be counted, so each repeat is right only if the corpora are of one "
        "size; import again from the folder where training runs");
  }
  const bool has_sizes = std::ranges::count(sizes, 0) == 0;
  std::vector<Sourced> passes;
  std::vector<std::string> remarks;
  for (std::size_t index = 0; index < corpora.size(); ++index) {
    const std::string key = corpora[index] + ".weight";
    const std::int64_t weight = conversion.whole(key).value_or(1);
    passes.push_back(
        {static_cast<double>(weight) / static_cast<double>(has_sizes ? sizes[index] : 1), {key}});
    remarks.push_back(fmt::format(
        "Passes that give the share of {} a round, {}.", format_count(weight, "example"),
        has_sizes ? "from " + format_count(sizes[index], "line") : "if the corpora are of one size"));
  }
  convert_repeats(conversion, passes, remarks);
}

void convert_py_length_filter(Conversion& conversion, const std::vector<std::string>& corpora) {
  const PeerKeys lists = py_lists_with(conversion, "filtertoolong");
  if (lists.empty()) return;
  constexpr double target_markers = 2;
  convert_max_length(conversion, {conversion.number("src_seq_length").value_or(0), {"src_seq_length"}},
                     {conversion.number("tgt_seq_length").value_or(0) - target_markers,
                      all_keys({{"tgt_seq_length"}, lists})});
  for (const std::string& corpus : corpora) {
    if (std::ranges::count(lists, py_transforms_key(conversion, corpus)) > 0) continue;
    conversion.differ(corpus + ".path_src", "data.max_length applies to this corpus too");
  }
}

void list_other_transforms(Conversion& conversion, const std::vector<std::string>& corpora) {
  const std::vector<std::string> known{"filtertoolong", "sentencepiece", "bpe", "onmt_tokenize", "prefix"};
  for (const std::string& corpus : corpora) {
    const std::string key = py_transforms_key(conversion, corpus);
    std::vector<std::string> others = conversion.list(key);
    std::erase_if(others, [&](const std::string& name) { return std::ranges::count(known, name) > 0; });
    if (others.empty()) continue;
    conversion.differ(key, fmt::format("Verto does not apply {}; change the files beforehand, if need be",
                                       fmt::join(others, ", ")));
  }
}

}  // namespace

std::string py_transforms_key(Conversion& conversion, const std::string& corpus) {
  return conversion.peer().find(corpus + ".transforms") != nullptr ? corpus + ".transforms" : "transforms";
}

PeerKeys py_lists_with(Conversion& conversion, const std::string& transform) {
  PeerKeys keys;
  for (const std::string& corpus : py_training_corpora(conversion)) {
    const std::string key = py_transforms_key(conversion, corpus);
    if (std::ranges::count(conversion.list(key), transform) > 0) keys.push_back(key);
  }
  return keys;
}

void convert_py_data(Conversion& conversion) {
  const std::vector<std::string> corpora = py_training_corpora(conversion);
  for (std::size_t index = 0; index < corpora.size(); ++index) {
    convert_py_corpus(conversion, corpora[index], pipeline::corpus_section(index));
  }
  if (!conversion.peer().keys_in("data.valid").empty())
    convert_py_corpus(conversion, "data.valid", "data.valid");
  for (const std::string& corpus : conversion.peer().keys_in("data")) {
    if (corpus == "data.valid" || std::ranges::count(corpora, corpus) > 0) continue;
    conversion.leave(corpus, "a corpus of weight 0 is never read");
  }
  if (conversion.findings().has_errors()) return;  // before any long count of lines
  convert_py_weights(conversion, corpora);
  convert_py_length_filter(conversion, corpora);
  list_other_transforms(conversion, corpora);
  for (const auto& [theirs, ours] :
       {std::pair("src_lang", "data.source_language"), std::pair("tgt_lang", "data.target_language")}) {
    if (!conversion.text(theirs).empty()) conversion.set(ours, conversion.text(theirs), {theirs});
  }
}

}  // namespace verto::convert
