#include "translate/loaded_model.h"

#include "bundle/backend_entry.h"
#include "translate/option_ranges.h"

namespace verto {
namespace {

Placement placement_for(const LoadOptions& options) {
  require_in_range("threads", options.threads, inference_threads_range);
  if (options.precision == LoadOptions::Precision::int8) {
    throw Error(Diagnostic::error("precision-unavailable", "this release of Verto does not offer int8")
                    .at("--precision", "is int8")
                    .fixed_by("use --precision float32 or bfloat16, or leave it out"));
  }
  Placement placement{.threads = static_cast<int>(options.threads.value_or(available_cores()))};
  if (options.precision == LoadOptions::Precision::float32) placement.precision = Precision::float32;
  if (options.precision == LoadOptions::Precision::bfloat16) placement.precision = Precision::bfloat16;
  if (options.device == LoadOptions::Device::cpu) placement.device = Device::cpu;
  if (options.device == LoadOptions::Device::cuda) placement.device = Device::cuda;
  return placement;
}

}  // namespace

LoadedModel load_for_translation(const std::filesystem::path& path, const LoadOptions& options) {
  Placement placement = placement_for(options);
  Model model = load_model(find_model_folder(path));
  DeviceChoice choice = libtorch_inference().choose_device(placement.device, "--device");
  placement.device = choice.device;

  ModelDescription& description = model.description;
  auto backend = libtorch_inference().open(description.info.architecture, model.weights, placement);
  TextTranslator translator(*backend, std::move(description.tokenizers), std::move(description.info));
  return {std::move(choice.explanation), std::move(backend), std::move(translator)};
}

}  // namespace verto
