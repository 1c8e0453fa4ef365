#include "convert/int8_export.h"

#include "common/hash.h"
#include "common/safe_write.h"
#include "cpu/engine/engine.h"
#include "translate/loaded_model.h"

namespace verto::convert {

void export_int8(const std::filesystem::path& folder, const std::filesystem::path& from) {
  model::StoredModel stored(from);
  const model::ModelDescription& original = stored.description();
  if (!cpu::engine_supports(original.info.architecture)) {
    throw Error(Diagnostic::error("precision-unavailable", "this model cannot be run in int8")
                    .at(from.string(), "has an architecture that only LibTorch runs")
                    .fixed_by("use the model as it is"));
  }
  const cpu::EngineWeights weights = cpu::engine_weights_of(stored, cpu::EnginePrecision::int8);
  write_file(folder / model::int8_weights_name, weights.bytes());
  model::write_description({.folder = folder,
                            .info = original.info,
                            .tokenizers = original.tokenizers,
                            .learnt_shortlist = original.learnt_shortlist,
                            .shortlist_trial = original.shortlist_trial},
                           hash_bytes(weights.bytes()),
                           static_cast<std::int64_t>(weights.arithmetic().panel_columns));
  translate::store_alignment_heads(folder);
}

}  // namespace verto::convert
