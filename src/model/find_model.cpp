#include "model/find_model.h"

#include <fmt/format.h>

#include <cerrno>

#include "common/files.h"
#include "common/run_folder.h"
#include "model/model_json.h"

namespace verto::model {
namespace {

namespace fs = std::filesystem;

bool holds_model(const fs::path& folder) {
  return is_file(folder / model_json_name);
}

// Checkpoints are model folders too, and their zero-padded names sort by step.
std::optional<fs::path> last_model_within(const fs::path& folder) {
  std::optional<fs::path> last;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    const fs::path& path = entry->path();
    if (!path.filename().string().starts_with('.') && holds_model(path) && (!last || path > *last))
      last = path;
  }
  return last;
}

Diagnostic run_without_model(const RunFolder& run) {
  const auto checkpoint = last_model_within(run.checkpoints());
  return Diagnostic::error("no-model-yet", fmt::format("the run in {} has no model yet", run.root.string()))
      .at(run.model().string(), "is written at the first validation")
      .fixed_by(checkpoint ? fmt::format("give its newest checkpoint, {}, or train on", checkpoint->string())
                           : "run verto train on its config, and wait for the first validation");
}

std::string_view what_the_folder_holds(const fs::path& folder) {
  if (is_file(folder / "config.json"))
    return "has a config.json but no model.json, like a model of another toolkit";
  if (is_file(folder / weights_name)) return "has weights but no model.json";
  return "has no model.json and no model/ folder";
}

Diagnostic not_a_model(const fs::path& path) {
  const bool is_a_folder = is_folder(path);
  const fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  std::optional<fs::path> meant;
  if (is_a_folder) {
    meant = last_model_within(path);
  } else if (holds_model(parent) || holds_model(RunFolder{parent}.model())) {
    meant = parent;
  }
  std::string advice =
      "give the run_dir of a training, or a folder that holds model.json and model.safetensors";
  if (is_file(path / "config.json"))
    advice += "; convert a model of Transformers with verto import --from huggingface";
  return Diagnostic::error("not-a-model",
                           fmt::format("{} is not a model folder or a run folder", path.string()))
      .at(path.string(), std::string(is_a_folder ? what_the_folder_holds(path) : "is a file"))
      .fixed_by(meant ? fmt::format("give the folder {}", meant->string()) : advice);
}

}  // namespace

fs::path find_model_folder(const fs::path& path) {
  const RunFolder run{path};
  if (holds_model(path)) return path;
  if (holds_model(run.model())) return run.model();
  std::error_code failure;
  if (!fs::exists(path, failure)) throw_read_error(path, failure ? failure.value() : ENOENT);
  if (is_folder(run.model())) throw Error(not_a_model(run.model()));
  throw Error(is_run_folder(path) ? run_without_model(run) : not_a_model(path));
}

bool is_run_folder(const fs::path& path) {
  const RunFolder run{path};
  return is_folder(run.shards()) || is_folder(run.checkpoints()) || is_folder(run.tokenizer()) ||
         is_file(run.log()) || is_file(run.metrics());
}

std::vector<std::string> with_model_files(std::vector<std::string> inputs,
                                          const std::vector<std::string>& models) {
  for (const std::string& given : models) {
    const fs::path model = given;
    inputs.push_back(model);
    for (const char* folder : {"", "model", "tokenizer"}) {
      for (const char* name : {"model.json", "model.safetensors", "model.int8", "shortlist.bin",
                               "joint.model", "source.model", "target.model"})
        inputs.push_back(model / folder / name);
    }
  }
  return inputs;
}

}  // namespace verto::model
