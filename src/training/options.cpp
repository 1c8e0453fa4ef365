#include "training/options.h"
#include "model/limits.h"

namespace verto::training {

Choices<Optimizer> optimizer_choices() {
  return {{"adamw", Optimizer::adamw}, {"muon", Optimizer::muon}};
}

Choices<ValidMetric> valid_metric_choices() {
  return {{"bleu", ValidMetric::bleu}, {"chrf", ValidMetric::chrf}, {"loss", ValidMetric::loss}};
}

void TrainOptions::declare(OptionSet& options) {
  constexpr std::int64_t most_tokens = 1'000'000'000;  // offsets within a batch are 32-bit
  constexpr std::int64_t most_steps = 1'000'000'000'000;
  options.add("batch_tokens", batch_tokens, {1, most_tokens},
              "Real tokens on the longer side of one forward pass; auto picks a size that fits");
  options.add("update_tokens", update_tokens, {1, most_tokens},
              "Tokens in one optimizer step, by gradient accumulation over batches; auto fits the run, or is "
              "one batch a worker if a batch's size is set");
  options.add("batch_sentences", batch_sentences, {1, most_tokens}, "A second cap on a batch; auto is none");

  options.add("epochs", epochs, {1e-6, 1e9},
              "Stop after this many passes over the corpus; auto fits the corpus, unless max_steps or "
              "patience is set");
  options.add("max_steps", max_steps, {1, most_steps}, "Stop after this many steps");
  options.add("max_minutes", max_minutes, {1e-6, 1e9},
              "Stop after this much training time, over all resumes");
  options.add("patience", patience, {1, most_steps},
              "Early stopping: stop after this many validations without a new best");

  options.add("optimizer", optimizer, optimizer_choices(),
              "With muon, the layers' matrices take orthogonalized steps, and AdamW trains the rest");
  options.add("learning_rate", learning_rate, {0, 1e30},
              "The peak learning rate; auto goes by the model's width, and is lower for fine-tuning");
  options.add("warmup_steps", warmup_steps, {0, most_steps},
              "Steps over which the learning rate rises to its peak; auto fits the run's length");
  options.add(
      "schedule", schedule,
      {{"inverse_sqrt", Schedule::inverse_sqrt}, {"cosine", Schedule::cosine}, {"linear", Schedule::linear}},
      "How the learning rate falls after warm-up; cosine and linear need epochs, max_steps or max_minutes");
  options.add("label_smoothing", label_smoothing, {0, 0.9}, "Probability spread evenly over the vocabulary");
  options.add("adam_beta1", adam_beta1, {0, 0.9999}, "Decay of AdamW's mean gradient");
  options.add("adam_beta2", adam_beta2, {0, 0.999999}, "Decay of AdamW's mean squared gradient");
  options.add("weight_decay", weight_decay, {0, 1}, "Decoupled decay of matrices and embeddings");
  options.add("clip_norm", clip_norm, {0, 1e30}, "Scale down a gradient whose norm is above this; 0 is off");
  options.add("precision", precision,
              {{"float32", model::Precision::float32}, {"bfloat16", model::Precision::bfloat16}},
              "The arithmetic of training; auto is bfloat16 where it is known to be faster");

  options.add("average_decay", average_decay, {0, 0.99999},
              "Validate and keep an exponential moving average (EMA) of the weights, whose old value has "
              "this weight; 0 is off");
  options.add("consistency", consistency, {0, 100},
              "The weight of the divergence between two passes with different dropout (R-Drop); 0 is off");
  options.add("both_directions", both_directions, {0, 1e9},
              "Epochs at the start in which half the pairs go from target to source; 0 is off");
  options.add(
      "subword_sampling", subword_sampling, {0, 100},
      "Split words afresh each epoch, by their probability to this power, so lower is noisier; 0 is off");

  options.add("recase", recase, {0, 1},
              "The share of sources that each epoch shows in small letters; 0 is off");
  options.add("sampled_softmax", sampled_softmax, {0, 1'000'000},
              "The pieces that each step's softmax is estimated from, on the CPU; 0 is all");

  options.add("valid_every", valid_every, {1, most_steps},
              "Steps between validations; auto fits the run's length");
  options.add("valid_metric", valid_metric, valid_metric_choices(),
              "What chooses the best model, and patience; below 1 BLEU, the loss does");
  options.add("save_every", save_every, {1, most_steps}, "Steps between checkpoints; auto is valid_every");
  options.add("keep_checkpoints", keep_checkpoints, {1, 1'000'000},
              "Newest checkpoints kept, besides the best");
  options.add("log_every", log_every, {1, most_steps}, "Steps between progress records");

  options.add("device", device, device_choices(), "Where to train; auto is a GPU if one can be used");
  options.add("threads", threads, {1, 1024}, "CPU threads of each worker; auto shares out every core");
  options.add("init_from", init_from, "A model or run folder whose weights a new run starts from");
  options.add("freeze", freeze,
              "Parts that are not trained: encoder, decoder, embeddings, source_embedding, target_embedding, "
              "output, or a layer such as encoder.0");
  options.add("lora_rank", lora_rank, {0, model::max_lora_rank},
              "Freeze the model of init_from, and train low-rank adapters (LoRA) of this rank on its layers; "
              "0 is off");
}

}  // namespace verto::training
