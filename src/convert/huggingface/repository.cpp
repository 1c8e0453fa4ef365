#include "convert/huggingface/repository.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "common/files.h"
#include "common/sentence.h"
#include "model/model_json.h"

namespace verto::convert::huggingface {
namespace {

namespace fs = std::filesystem;

bool is_listed(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(path, unreadable));
}

bool is_lfs_pointer(const fs::path& file) {
  std::array<char, 32> start{};
  const std::size_t count = InputFile(file).read(start);
  return std::string_view(start.data(), count).starts_with("version https://git-lfs");
}

// The cache keeps each revision in snapshots/, and names the current one in refs/main.
fs::path snapshot_within(const fs::path& folder) {
  if (is_file(folder / "refs/main")) {
    const fs::path snapshot = folder / "snapshots" / trim_sentence(read_file(folder / "refs/main", 256));
    if (is_folder(snapshot)) return snapshot;
  }
  std::error_code none;
  const std::vector<fs::path> snapshots(fs::directory_iterator(folder / "snapshots", none), {});
  return snapshots.size() == 1 ? snapshots.front() : folder;
}

Diagnostic not_a_repository(const fs::path& path, const std::string& config) {
  const auto refusal = [&](std::string fact, std::string advice) {
    return Diagnostic::error("not-a-model",
                             fmt::format("{} is not the folder of a Hugging Face model", path.string()))
        .at(path.string(), std::move(fact))
        .fixed_by(std::move(advice));
  };
  if (!is_folder(path))
    return refusal("is a file", "give the folder that holds " + config + " and the weights");
  if (is_file(path / model::model_json_name) || is_file(path / "model" / model::model_json_name))
    return refusal("holds a model of Verto's", "use it as it is, with --model or train.init_from");
  if (is_file(path / "adapter_config.json"))
    return refusal("holds an adapter",
                   "give the model that it was trained on as PATH, and this folder after --adapter");
  if (is_file(path / "decoder.yml"))
    return refusal("holds a model in Marian's own format", "give the Hugging Face edition of this model");
  if (is_folder(path / "snapshots"))
    return refusal("is a cache without one current snapshot", "give a folder within snapshots/");
  return refusal("has no " + config, "give the folder that holds " + config + " and the weights");
}

}  // namespace

Repository::Repository(const fs::path& path, const std::string& config) : folder_(path) {
  std::error_code failure;
  if (!fs::exists(path, failure)) {
    if (failure) throw_read_error(path, failure.value());
    throw Error(Diagnostic::error("file-not-found", path.string() + " does not exist")
                    .fixed_by("give a folder on this machine; fetch a model of the Hub first, with "
                              "hf download NAME --local-dir FOLDER"));
  }
  if (!lists(config)) folder_ = snapshot_within(path);
  if (!lists(config)) throw Error(not_a_repository(path, config));
}

bool Repository::lists(const std::string& name) const {
  return is_listed(folder_ / name);
}

bool Repository::holds(const std::string& name) const {
  return is_file(folder_ / name) && !is_lfs_pointer(folder_ / name);
}

fs::path Repository::require(const std::string& name) const {
  fs::path file = folder_ / name;
  if (holds(name)) return file;
  const auto refusal = [&](std::string fact, std::string_view advice) {
    return Error(Diagnostic::error("incomplete-download", "the model's folder lacks " + name)
                     .at(file.string(), std::move(fact))
                     .fixed_by(std::string(advice)));
  };
  if (is_file(file))
    throw refusal("is only a Git LFS pointer to it", "install Git LFS, and run git lfs pull in that folder");
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(file, not_a_link);
  if (!not_a_link) {
    throw refusal(fmt::format("is a link to {}, which is not there", target.string()),
                  "import from the cache itself, or copy its snapshot with cp -rL");
  }
  throw refusal(lists(name) ? "is not a file" : "is missing",
                "download all the model's files; in Python, save the tokenizer as well as the model");
}

Json Repository::settings(const std::string& name) const {
  if (!lists(name)) return Json::object();
  constexpr std::int64_t most_bytes = 1 << 20;
  const fs::path file = require(name);
  Json object = parse_json(read_file(file, most_bytes));
  if (!object.is_object()) throw Error(damaged_file(file, "is not a JSON object in UTF-8", download_remedy));
  return object;
}

}  // namespace verto::convert::huggingface
