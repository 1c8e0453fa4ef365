#include "convert/huggingface/adapter.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>

#include "common/text.h"
#include "convert/huggingface/stated_model.h"
#include "model/json_fields.h"

namespace verto::convert::huggingface {

namespace {

constexpr const char* adapter_config_name = "adapter_config.json";

void require_plain_lora(const Repository& adapter, const Json& config) {
  Diagnostic refusal =
      Diagnostic::error("cannot-import", "Verto merges plain LoRA adapters, and this is another kind")
          .fixed_by("merge it in Python with merge_and_unload, save that model, and import it");
  const auto name = [&](const std::string& key) {
    const Json value = config.value(key, Json());
    refusal = refusal.at(fmt::format("{} {}", (adapter.folder() / adapter_config_name).string(), key),
                         value.is_primitive() ? "is " + printable(dump_json(value)) : "is set");
  };
  if (config.value("peft_type", Json()) != "LORA") name("peft_type");
  for (const auto& [key, value] : config.items()) {
    constexpr std::array other_keys{"lora_bias",         "fan_in_fan_out",    "trainable_token_indices",
                                    "layer_replication", "target_parameters", "alora_invocation_tokens",
                                    "arrow_config"};
    const bool is_variant =
        (key.starts_with("use_") && key != "use_rslora") || std::ranges::count(other_keys, key) > 0;
    if (is_variant && !value.empty() && value != false) name(key);
  }
  // The other ways to start change the base model too.
  const Json start = config.value("init_lora_weights", Json(true));
  if (!start.is_boolean() && start != "gaussian" && start != "eva" && start != "orthogonal")
    name("init_lora_weights");
  if (!refusal.evidence.empty()) throw Error(refusal);
}

// [rows, columns], or its transpose.
std::vector<float> matrix_values(const TensorView& view, bool transposes, double scale = 1) {
  TensorView read = view;
  if (transposes) {
    std::ranges::reverse(read.sizes);
    std::ranges::reverse(read.strides);
  }
  std::vector<float> values(read.rows() * read.sizes.back());
  for (std::int64_t row = 0; row < read.rows(); ++row)
    read.read_row(row, std::span(values).subspan(row * read.sizes.back()));
  for (float& value : values) value = static_cast<float>(value * scale);
  return values;
}

class AdapterReader {
 public:
  AdapterReader(const Repository& adapter, WeightFiles& files)
      : adapter_(adapter), files_(files), config_(adapter.settings(adapter_config_name)) {
    require_plain_lora(adapter, config_);
    origin_ =
        adapter.require(adapter.lists("adapter_model.bin") && !adapter.holds("adapter_model.safetensors")
                            ? "adapter_model.bin"
                            : "adapter_model.safetensors");
    for (auto& [name, view] : files.map_file(origin_))
      tensors_[name.starts_with(wrapper) ? name.substr(wrapper.size()) : name] = std::move(view);
  }

  void apply() {
    for (const auto& [name, view] : tensors_) {
      if (name.find(".lora_") == std::string::npos) replace(name, view);
    }
    for (const auto& [name, view] : tensors_) {
      const std::size_t mark = name.find(".lora_");
      if (mark != std::string::npos) add_update(name.substr(0, mark), name.substr(mark));
    }
    if (!problems_.empty()) throw Error(invalid_settings(adapter_, problems_));
  }

 private:
  static constexpr std::string_view wrapper = "base_model.model.";

  [[noreturn]] void refuse(std::string fact) const {
    throw Error(Diagnostic::error("model-mismatch", "the adapter does not fit this model")
                    .at(origin_.string(), std::move(fact))
                    .fixed_by("import the model that base_model_name_or_path names in adapter_config.json"));
  }

  // Modules that were trained whole, and embeddings that were resized.
  void replace(std::string name, const TensorView& view) {
    for (const std::string_view part : {".base_layer", ".modules_to_save.default", ".modules_to_save"}) {
      if (const std::size_t at = name.find(part); at != std::string::npos) name.erase(at, part.size());
    }
    files_.tensors[without_model_prefix(name)] = view;
  }

  // A key of the patterns is a regular expression for the end of a module's path.
  double alpha_of(const std::string& module) {
    model::JsonFields fields(&config_, std::string(adapter_config_name) + ' ', problems_);
    constexpr Range<double> range{0, 1e9};
    if (fields.has("alpha_pattern")) {
      model::JsonFields patterns = fields.section("alpha_pattern");
      for (const std::string& pattern : patterns.keys()) {
        try {
          if (std::regex_match(module, std::regex(R"((.*\.)?()" + pattern + ")")))
            return patterns.number(pattern, range);
        } catch (const std::regex_error&) {
          refuse(fmt::format("has the alpha_pattern {}, which cannot be read", quote(pattern)));
        }
      }
    }
    return fields.has("lora_alpha") ? fields.number("lora_alpha", range) : 8;
  }

  void add_update(const std::string& module, const std::string& suffix) {
    const bool is_embedding = suffix.starts_with(".lora_embedding_");
    const std::string down_suffix = is_embedding ? ".lora_embedding_A" : ".lora_A.weight";
    const std::string up_suffix = is_embedding ? ".lora_embedding_B" : ".lora_B.weight";
    const std::string name = without_model_prefix(module) + ".weight";
    if (name == shared_name) refuse("adapts shared, which the model's stacks do not read through");
    const bool is_whole = tensors_.contains(module + down_suffix) && tensors_.contains(module + up_suffix);
    if (!is_whole || (suffix != down_suffix && suffix != up_suffix) || !files_.tensors.contains(name))
      refuse(
          fmt::format("holds {}, which is no LoRA factor of a layer of this model", quote(module + suffix)));
    if (suffix == up_suffix) return;

    const TensorView& down = tensors_.at(module + down_suffix);  // [rank, in]
    const TensorView& up = tensors_.at(module + up_suffix);      // [out, rank]
    std::vector<std::int64_t> sizes = files_.tensors.at(name).sizes;
    if (is_embedding) std::ranges::reverse(sizes);
    const std::int64_t rank = down.rows();
    if (sizes.size() != 2 || rank < 1 || rank > model::max_lora_rank * 8 ||
        down.sizes != std::vector{rank, sizes[1]} || up.sizes != std::vector{sizes[0], rank})
      refuse(fmt::format("has factors of [{}] and [{}] for {}, which is [{}]", fmt::join(up.sizes, ", "),
                         fmt::join(down.sizes, ", "), quote(name), fmt::join(sizes, ", ")));
    const double scale =
        alpha_of(module) / std::pow(rank, config_.value("use_rslora", Json()) == true ? 0.5 : 1);
    files_.updates[name] = {matrix_values(is_embedding ? down : up, is_embedding, scale),
                            matrix_values(is_embedding ? up : down, is_embedding)};
  }

  const Repository& adapter_;
  WeightFiles& files_;
  Json config_;
  std::filesystem::path origin_;
  TensorViews tensors_;
  std::vector<Evidence> problems_;
};

}  // namespace

void apply_adapter(const Repository& adapter, WeightFiles& files) {
  AdapterReader(adapter, files).apply();
}

}  // namespace verto::convert::huggingface
