#include "support/runs.h"

#include "support/corpora.h"

namespace verto::testing {

void write_tiny_run(Scratch& folder, int pairs) {
  const ParallelText train = toy_corpus(pairs, 1);
  const ParallelText valid = toy_corpus(10, 2);
  folder.write_lines("train.en", train.source);
  folder.write_lines("train.de", train.target);
  folder.write_lines("valid.en", valid.source);
  folder.write_lines("valid.de", valid.target);
  folder.write("run.yaml", R"(run_dir: run
data:
  source_language: en
  target_language: de
  train: {source: train.en, target: train.de}
  valid: {source: valid.en, target: valid.de}
model:
  encoder_layers: 1
  decoder_layers: 1
  width: 16
  heads: 2
  feed_forward: 32
  dropout: 0.1
train:
  batch_tokens: 512
  max_steps: 4
  warmup_steps: 2
  device: cpu
  threads: 1
  average_decay: 0
  precision: float32
translate:
  beam: 2
)");
}

Launch launch_on_config(const Scratch& folder, const std::string& command,
                        const std::vector<std::string>& settings) {
  std::vector<std::string> arguments{command, "run.yaml"};
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return verto_launch(folder, arguments);
}

Outcome run_on_config(const Scratch& folder, const std::string& command,
                      const std::vector<std::string>& settings) {
  return Process(launch_on_config(folder, command, settings)).wait();
}

}  // namespace verto::testing
