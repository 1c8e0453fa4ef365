#include "pipeline/plan/check_run.h"

#include "common/files.h"
#include "pipeline/plan/check_run.h"
#include "pipeline/plan/config_checks.h"
#include "pipeline/plan/corpus_checks.h"
#include "pipeline/plan/memory_check.h"
#include "pipeline/plan/resume_checks.h"

namespace verto::pipeline {
namespace {

void check_device(const Config& config, const Host& host, Findings& findings) {
  if (config.train.device != Device::cuda || host.has_gpu) return;
  findings.add(Diagnostic::error("no-gpu", "a GPU was asked for, and none can be used")
                   .at(config.origins.of("train.device"), "is cuda")
                   .at("this machine", "has no NVIDIA GPU, or no driver for it")
                   .fixed_by("set train.device to cpu or auto", {"train.device=auto"}));
}

void check_precision(const Config& config, const Host& host, Findings& findings) {
  if (config.train.precision != model::Precision::bfloat16 || host.trains_on_gpu(config.train) ||
      host.cpu_has_bfloat16)
    return;
  findings.add(Diagnostic::error("precision-unavailable", "training in bfloat16 needs a device that has it")
                   .at(config.origins.of("train.precision"), "is bfloat16")
                   .at(config.origins.of("train.device"),
                       config.train.device == Device::cpu ? "is cpu" : "finds no GPU that this build can use")
                   .at("this processor", "has no AVX-512 BF16")
                   .fixed_by("set train.precision to auto or float32", {"train.precision=auto"}));
}

// Reading a large corpus takes minutes, which a run that can never fit is spared.
bool is_worth_reading(const Config& config, const Host& host) {
  const model::Architecture least = config.model.applied_to({.source_vocab = 1, .target_vocab = 1});
  if (forecast_run_memory(config.train, least, 1, host).total() <= static_cast<double>(host.memory))
    return true;
  constexpr std::uintmax_t quickly_read_bytes = 2 << 20;
  std::uintmax_t bytes = 0;
  for (const data::CorpusOptions& corpus : config.data.train) {
    for (const std::string& file : {corpus.source, corpus.target, corpus.path}) {
      if (is_file(file)) bytes += std::filesystem::file_size(file);
    }
  }
  return bytes <= quickly_read_bytes;
}

}  // namespace

CheckedRun check_run(const RunState& run, const Host& host, Findings& findings, Reporter& reporter) {
  const Config& config = run.config;
  check_config(config, findings);
  check_device(config, host, findings);
  check_precision(config, host, findings);
  if (!config.run_dir.empty()) check_resume_point(run, findings);
  CheckedRun checked{.before_data = findings};
  if (names_all_files(config.data) && (run.checkpoint || is_worth_reading(config, host)))
    findings.attempt([&] { checked.data = plan_data(run, findings, reporter); });
  checked.plan = plan_training(run, checked.data.summary, host, findings);
  return checked;
}

std::optional<PlanSummary> check_config(const std::filesystem::path& path,
                                        const std::vector<std::string>& overrides, Findings& findings,
                                        Reporter& reporter) {
  std::optional<PlanSummary> plan;
  findings.attempt([&] {
    const Config config = load_config(path, overrides, findings);
    plan = check_run(open_run(config, findings), Host::this_machine(), findings, reporter).plan.summary;
  });
  return plan;
}

}  // namespace verto::pipeline
