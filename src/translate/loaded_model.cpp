#include "translate/loaded_model.h"

#include <unistd.h>

#include "cpu/engine/engine.h"
#include "model/backend_entry.h"
#include "model/model_json.h"
#include "translate/option_ranges.h"

namespace verto::translate {
namespace {

using Wanted = LoadOptions;

// LibTorch takes long to load, so it is asked only where a GPU could be the answer.
model::DeviceChoice choose_device(const LoadOptions& options) {
  const bool wants_int8 = options.precision == Wanted::Precision::int8;
  // Sandboxes, and Linux under Windows, show a GPU only as a device.
  const bool may_have_gpu =
      machine_has_nvidia_gpu() || ::access("/dev/nvidiactl", F_OK) == 0 || ::access("/dev/dxg", F_OK) == 0;
  if (!may_have_gpu && options.device != Wanted::Device::cuda) return {Device::cpu, ""};
  if (options.device == Wanted::Device::cpu) return {Device::cpu, "the CPU, as asked"};
  if (options.device == Wanted::Device::cuda) {
    if (!wants_int8) return model::libtorch_inference().choose_device(Device::cuda, "--device");
    throw Error(Diagnostic::error("precision-unavailable", "int8 is offered on the CPU only")
                    .at("--precision", "is int8")
                    .at("--device", "is cuda")
                    .fixed_by("use --precision bfloat16 or float32, or --device cpu"));
  }
  if (wants_int8) return {Device::cpu, "the CPU, because int8 was asked for"};
  try {
    return model::libtorch_inference().choose_device(std::nullopt, "--device");
  } catch (const Error&) {
    return {Device::cpu, "the CPU, because the LibTorch backend, which a GPU needs, cannot be loaded"};
  }
}

std::unique_ptr<search::InferenceBackend> open_backend(model::StoredModel& model, Device device,
                                                       Wanted::Precision precision, int threads) {
  if (device == Device::cpu && precision != Wanted::Precision::bfloat16 &&
      cpu::engine_supports(model.description().info.architecture)) {
    const bool is_float = precision == Wanted::Precision::float32;
    return cpu::open_engine(
        model.description().info.architecture,
        [&](const model::TensorSink& sink) { model.read_weights(sink); },
        is_float ? cpu::EnginePrecision::float32 : cpu::EnginePrecision::int8, threads);
  }
  model::Placement placement{.device = device, .threads = threads};
  if (precision == Wanted::Precision::float32) placement.precision = model::Precision::float32;
  if (precision == Wanted::Precision::bfloat16) placement.precision = model::Precision::bfloat16;
  return model::libtorch_inference().open(model.description().info.architecture, model.read_weights(),
                                          placement);
}

}  // namespace

LoadedModel load_for_translation(const std::filesystem::path& path, const LoadOptions& options,
                                 LoadOptions::Precision usual_on_cpu,
                                 const std::optional<model::Direction>& direction) {
  require_in_range("threads", options.threads, inference_threads_range);
  model::StoredModel model(model::find_model_folder(path));
  if (direction) direction_of(model.description().info, *direction);
  model::DeviceChoice choice = choose_device(options);
  const bool is_usual = choice.device == Device::cpu && options.precision == Wanted::Precision::automatic;
  auto backend = open_backend(model, choice.device, is_usual ? usual_on_cpu : options.precision,
                              static_cast<int>(options.threads.value_or(available_cores())));
  TextTranslator translator(*backend, model.description().tokenizers, model.description().info);
  return {std::move(choice.explanation), std::move(backend), std::move(translator)};
}

void store_alignment_heads(const std::filesystem::path& folder) {
  constexpr std::int64_t most_parameters = 1'400'000'000;
  const std::filesystem::path file = folder / model::model_json_name;
  model::ModelJson stored = model::read_model_json(file);
  const model::Architecture& architecture = stored.info.architecture;
  const bool is_current = stored.source.normalization.has_value();
  if (!is_current || !stored.info.alignment_heads.empty() || !cpu::engine_supports(architecture) ||
      model::TensorTable(architecture).parameters > most_parameters)
    return;
  stored.info.alignment_heads =
      load_for_translation(folder, {.device = Wanted::Device::cpu}).translator.alignment_heads();
  model::write_model_json(file, stored);
}

}  // namespace verto::translate
