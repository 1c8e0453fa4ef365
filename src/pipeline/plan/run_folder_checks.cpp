#include "pipeline/plan/run_folder_checks.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "common/files.h"
#include "common/text.h"
#include "model/model_json.h"
#include "pipeline/config/keys.h"
#include "pipeline/plan/report_files.h"

namespace verto::pipeline {
namespace {

namespace fs = std::filesystem;

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool lies_within(const fs::path& path, const fs::path& place) {
  const fs::path inner = real_path(path);
  const fs::path outer = real_path(place);
  return !outer.empty() && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

Diagnostic about_run_dir(const Diagnostic& diagnostic, const Config& config) {
  return diagnostic.at(config.origins.of("run_dir"), "is " + quote(config.run_dir));
}

bool check_writable(const Config& config, Findings& findings) {
  fs::path existing = config.run_dir;
  while (!existing.empty() && existing.has_relative_path() && !is_taken(existing)) {
    existing = existing.parent_path();
  }
  if (existing.empty()) existing = ".";
  std::string fault;
  if (!is_folder(existing)) {
    fault = "is not a folder";
  } else if (::access(existing.c_str(), W_OK | X_OK) != 0) {
    fault = std::generic_category().message(errno);
  } else {
    return true;
  }
  findings.add(about_run_dir(Diagnostic::error("write-failed", "the run folder cannot be written"), config)
                   .at(existing.string(), fault)
                   .fixed_by("set run_dir to a folder that you can write to; it need not exist yet"));
  return false;
}

// As PyTorch toolkits, Marian, TensorFlow and Sockeye name theirs.
bool is_foreign_checkpoint(const fs::path& path) {
  constexpr std::array extensions{".pt", ".pth", ".npz", ".ckpt"};
  const std::string name = path.filename().string();
  return std::ranges::count(extensions, path.extension().string()) > 0 || name.starts_with("ckpt-") ||
         name.starts_with("model.ckpt-") || name == "params.best" || name == "pytorch_model.bin";
}

void check_foreign_checkpoints(const Config& config, Findings& findings) {
  const RunFolder run = config.run_folder();
  if (is_folder(run.shards()) && is_folder(run.tokenizer())) return;  // already a run of Verto's
  std::optional<fs::path> first;
  for (const fs::path& folder : {run.root, run.checkpoints(), run.model()}) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (is_foreign_checkpoint(entry.path()) && (!first || entry.path() < *first)) first = entry.path();
    }
  }
  if (!first) return;
  findings.add(
      about_run_dir(Diagnostic::error("foreign-run", "the run folder holds another toolkit's checkpoints"),
                    config)
          .at(first->string(), "is not a checkpoint that Verto can resume")
          .fixed_by("set run_dir to a new folder", {fresh_run_setting(config)}));
}

void check_inputs(const Config& config, Findings& findings) {
  const RunFolder run = config.run_folder();
  const auto check = [&](const std::string& key, const std::string& path,
                         const std::vector<fs::path>& places) {
    const auto place =
        std::ranges::find_if(places, [&](const fs::path& at) { return lies_within(path, at); });
    if (path.empty() || place == places.end()) return;
    findings.add(
        Diagnostic::error("output-is-input", "the run would write over one of its inputs")
            .at(config.origins.of(key), "is " + path)
            .at(config.origins.of("run_dir"), fmt::format("the run writes {}", place->string()))
            .fixed_by("move the file, or set run_dir to another folder", {fresh_run_setting(config)}));
  };
  const auto check_corpus = [&](const std::string& section, const data::CorpusOptions& corpus) {
    const std::vector places{run.config(), run.tokenizer(), run.shards(),  run.checkpoints(),
                             run.frozen(), run.model(),     run.metrics(), run.log()};
    check(section + ".source", corpus.source, places);
    check(section + ".target", corpus.target, places);
    check(section + ".path", corpus.path, places);
  };
  data::DataOptions data = config.data;
  for (const auto& [section, corpus] : corpora_of(data)) check_corpus(section, *corpus);
}

bool was_written_by_verto(const fs::path& path) {
  std::string start(written_config_heading.size(), '\0');
  Findings().attempt([&] { InputFile(path).read(start); });
  return start == written_config_heading;
}

}  // namespace

void check_run_folder(const Config& config, Findings& findings) {
  if (!check_writable(config, findings)) return;
  check_foreign_checkpoints(config, findings);
  check_inputs(config, findings);
  check_report_files(config.run_folder(), findings);
}

void check_fresh_start(const Config& config, Findings& findings) {
  const RunFolder run = config.run_folder();
  const auto refuse = [&](const fs::path& path, std::string fact, std::string advice) {
    findings.add(
        about_run_dir(Diagnostic::error("would-overwrite", "training would replace " + path.string()), config)
            .at(path.string(), std::move(fact))
            .fixed_by(std::move(advice), {fresh_run_setting(config)}));
  };
  std::error_code ignored;
  if (is_taken(run.model()) && !(is_folder(run.model()) && fs::is_empty(run.model(), ignored))) {
    refuse(run.model(), "is there, but the run has no checkpoint to resume",
           "set run_dir to a new folder, with train.init_from to go on from this model; or move it away");
  }
  if (is_file(run.root / model::model_json_name)) {
    findings.add(
        about_run_dir(Diagnostic::error("would-overwrite", "the run folder is a model folder"), config)
            .at((run.root / model::model_json_name).string(), "would hide the model that the run trains")
            .fixed_by("set run_dir to a new folder, with train.init_from to go on from this model",
                      {fresh_run_setting(config)}));
  }
  if (is_file(run.metrics()) && !fs::is_empty(run.metrics(), ignored) && !is_file(run.config())) {
    refuse(run.metrics(), "is not from a run of Verto's",
           "move that file, or set run_dir to a folder of its own");
  }
  if (is_file(run.config()) && !was_written_by_verto(run.config())) {
    refuse(run.config(), "is your own file, and has the name under which a run saves its settings",
           "rename that file, or set run_dir to a folder of its own");
  }
}

}  // namespace verto::pipeline
