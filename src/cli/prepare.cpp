#include "pipeline/prepare/prepare.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "common/text.h"
#include "pipeline/plan/config_checks.h"

namespace verto::cli {
namespace {

std::string counts_by_reason(const std::map<std::string, std::int64_t>& counts) {
  std::string text;
  for (const auto& [reason, count] : counts) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_count(count), reason);
  }
  return text;
}

std::string preparation_summary(const pipeline::Dataset& prepared, const RunFolder& run) {
  const data::Manifest& manifest = prepared.manifest;
  const data::DataStats& stats = manifest.stats;
  const data::CorpusStats kept = stats.kept();
  std::string text = fmt::format("{} {} in {}\n", prepared.is_new ? "prepared" : "up to date:",
                                 format_count(std::ssize(manifest.shards), "shard"), run.shards().string());
  text += fmt::format("  kept        {}, {} source and {} target pieces\n", format_count(kept.pairs, "pair"),
                      format_count(kept.source_tokens), format_count(kept.target_tokens));
  if (!stats.dropped.empty()) {
    text += fmt::format("  dropped     {}; see {}\n", counts_by_reason(stats.dropped),
                        data::dropped_path(run.shards()).string());
  }
  std::map<std::string, std::int64_t> valid_dropped;
  for (const data::SetCounts& set : stats.valid_sets) {
    for (const auto& [reason, count] : set.dropped) valid_dropped[reason] += count;
  }
  text += fmt::format("  validation  {}{}{}\n", format_count(stats.valid_pairs, "pair"),
                      manifest.valid.empty() ? ", held out" : "",
                      valid_dropped.empty() ? "" : "; dropped " + counts_by_reason(valid_dropped));
  if (manifest.test_text) {
    text += fmt::format("  test        {}{}\n", format_count(stats.test_pairs, "pair"),
                        manifest.test ? "" : ", held out");
  }
  const std::string source_size = format_count(manifest.source_tokenizer.size);
  return text + (prepared.tokenizers.is_joint()
                     ? fmt::format("  tokenizer   {} joint pieces\n", source_size)
                     : fmt::format("  tokenizers  {} source and {} target pieces\n", source_size,
                                   format_count(manifest.target_tokenizer.size)));
}

class PrepareCommand : public ConfigCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"prepare", "Make the tokenizer and shards, doing only what is out of date", "en-de.yaml"};
  }

  int run(Reporter& console) override {
    Findings findings;
    const pipeline::Config config = pipeline::load_config(config_path_, overrides(), findings);
    pipeline::RunState run = pipeline::open_run(config, findings);
    pipeline::check_config(run.config, findings);
    // A mistyped path should not leave a run folder behind.
    if (!findings.has_errors() && !pipeline::has_all_inputs(run.config))
      pipeline::plan_data(run, findings, console);
    findings.throw_if_errors();
    for (const Diagnostic& found : findings.all()) console.report(found);

    const RunLock lock(config.run_folder(), console);
    if (run.is_outdated()) run = pipeline::open_run(config, findings);
    findings.throw_if_errors();
    print_result(printable_lines(preparation_summary(pipeline::prepare(run, console), config.run_folder())));
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> prepare_command() {
  return std::make_unique<PrepareCommand>();
}

}  // namespace verto::cli
