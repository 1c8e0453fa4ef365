#include "convert/opennmt/common_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/files.h"
#include "common/run_folder.h"
#include "pipeline/config/keys.h"

namespace verto::convert {

PeerKeys all_keys(std::initializer_list<PeerKeys> lists) {
  PeerKeys keys;
  for (const PeerKeys& list : lists) keys.insert(keys.end(), list.begin(), list.end());
  return keys;
}

void convert_run_dir(Conversion& conversion, const std::string& key, const std::string& fallback) {
  const std::string named = conversion.text(key);
  const std::string folder = named.empty() ? fallback : named;
  std::error_code ignored;
  if (is_file(folder)) {
    conversion.set("run_dir", folder + "-verto", {key}, "A file has that name already.");
  } else if (is_folder(folder) && !std::filesystem::is_empty(folder, ignored) &&
             !is_folder(RunFolder{folder}.shards())) {
    conversion.set("run_dir", std::filesystem::path(folder) / "verto", {key},
                   "A folder of its own, apart from the files that are there.");
  } else {
    conversion.set("run_dir", folder, {key});
  }
}

void convert_repeats(Conversion& conversion, const std::vector<Sourced>& passes,
                     const std::vector<std::string>& remarks) {
  constexpr double least_repeat = 0.001;
  constexpr double most_repeat = 1000;
  const auto [least, most] = std::ranges::minmax(passes, {}, &Sourced::value);
  const double unit = std::max(least.value, most.value / most_repeat);
  for (std::size_t index = 0; index < passes.size(); ++index) {
    const double repeat = passes[index].value / unit;
    conversion.set(pipeline::corpus_section(index) + ".repeat", std::max(repeat, least_repeat),
                   passes[index].from, remarks[index]);
    if (repeat >= least_repeat) continue;
    for (const std::string& key : passes[index].from) {
      conversion.differ(key, "this corpus gets a larger share, since repeats differ at most a millionfold");
    }
  }
}

void convert_max_length(Conversion& conversion, const Sourced& source, const Sourced& target) {
  conversion.set("data.max_length", std::max(source.value, target.value),
                 all_keys({source.from, target.from}),
                 source.value == target.value
                     ? ""
                     : fmt::format("One limit serves both sides: the larger of {} and {} pieces.",
                                   source.value, target.value));
}

void convert_batch_sizes(Conversion& conversion, bool counts_tokens, const Sourced& batch,
                         const Sourced& update) {
  if (!counts_tokens) {
    if (update.value <= 0) return;
    conversion.set("train.batch_sentences", update.value, all_keys({batch.from, update.from}),
                   update.value == batch.value
                       ? ""
                       : "All the sentences of one update. With several workers, divide it by their number.");
    return;
  }
  if (batch.value > 0) {
    conversion.set("train.batch_tokens", batch.value, batch.from,
                   "OpenNMT counts padding and Verto has none, so a batch holds somewhat more text.");
  }
  if (update.value > 0) {
    conversion.set("train.update_tokens", update.value, all_keys({batch.from, update.from}),
                   "One update, over all accumulated batches and whatever the number of workers.");
  }
}

void convert_noam(Conversion& conversion, const Sourced& multiplier, const Sourced& width,
                  const Sourced& warmup) {
  conversion.set("train.learning_rate", multiplier.value / std::sqrt(width.value * warmup.value),
                 all_keys({multiplier.from, width.from, warmup.from}),
                 fmt::format("The peak of the Noam schedule: {} / sqrt({} x {}).", multiplier.value,
                             width.value, warmup.value));
  conversion.set("train.warmup_steps", warmup.value, warmup.from);
}

void convert_rsqrt(Conversion& conversion, const Sourced& scale, const Sourced& warmup,
                   const std::string& key) {
  const double steps = std::max(warmup.value, 1.0);
  conversion.set("train.learning_rate", scale.value / std::sqrt(steps), all_keys({scale.from, warmup.from}),
                 fmt::format("The peak: {} / sqrt({}).", scale.value, steps));
  conversion.set("train.warmup_steps", warmup.value, warmup.from);
  if (warmup.value > 1)
    conversion.differ(key, "during warm-up the learning rate rises to its peak, and is not level");
}

void convert_wu_penalty(Conversion& conversion, const std::string& key, const PeerKeys& from) {
  const std::optional<double> power = conversion.number(key);
  if (!power) return;
  conversion.set("translate.length_penalty", *power, from);
  if (*power == 0) return;
  conversion.differ(key,
                    "Verto divides by length to this power, not by (5 + length) / 6 to it, which "
                    "favours long translations a little more");
}

void convert_tying(Conversion& conversion, const std::string& tying, const PeerKeys& from,
                   const std::string& remark) {
  const bool needs_joint = tying == "all" && conversion.value_of("tokenizer.joint") != "true";
  conversion.set("model.tie_embeddings", needs_joint ? "target" : tying, from, remark);
  if (!needs_joint) return;
  for (const std::string& key : from) {
    conversion.differ(key, "the source keeps embeddings of its own, as the tokenizers are not shared");
  }
}

}  // namespace verto::convert
