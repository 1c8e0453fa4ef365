#include <array>

#include "convert/opennmt/toolkits.h"

namespace verto {
namespace {

// The first group that covers a key counts.
constexpr auto tf_groups = std::to_array<KeyGroup>({
    {"auto_config", "the values that it stands for are written out"},
    {"data.train_files_weights", "weights matter only among several training corpora"},
    {"data.source_vocabulary data.target_vocabulary data.vocabulary data.export_vocabulary_assets "
     "data.source_export_vocabulary_assets data.target_export_vocabulary_assets",
     "the vocabulary is all the pieces of the SentencePiece model"},
    {"data.source_tokenization data.target_tokenization data.tokenization",
     "SentencePiece gets raw text, with no tokenizer before it", true},
    {"data.source_sequence_controls data.target_sequence_controls data.sequence_controls",
     "Verto adds its own markers"},
    {"data.source_embedding data.target_embedding data.embedding", "Verto does not load word embeddings",
     true},
    {"data.train_alignments params.guided_alignment_type params.guided_alignment_weight",
     "Verto does not learn word alignments", true},
    {"data.example_weights", "Verto weighs whole corpora only; see repeat", true},
    {"data.tagging_scheme params.scheduled_sampling_type params.scheduled_sampling_k "
     "params.scheduled_sampling_read_probability",
     "belongs to models other than the Transformer"},
    {"params.optimizer_params.epsilon", "Adam's epsilon is fixed"},
    {"params.optimizer params.optimizer_params params.learning_rate params.decay_type params.decay_params "
     "params.decay_step_duration params.start_decay_steps params.minimum_learning_rate",
     "Verto's optimizer and schedules have no such setting", true},
    {"params.regularization params.contrastive_learning params.max_margin_eta params.mask_loss_outliers",
     "Verto's loss has no such term", true},
    {"params.average_loss_in_time", "needs no setting: the loss is always a mean over target tokens"},

    {"params.coverage_penalty params.minimum_decoding_length params.maximum_decoding_length "
     "params.sampling_topk "
     "params.sampling_temperature params.num_hypotheses params.replace_unknown_target params.decoding_noise "
     "params.decoding_subword_token params.decoding_subword_token_is_spacer params.tflite_output_size infer "
     "score",
     "belongs to translating or scoring; see verto translate --help"},
    {"train.batch_size train.batch_type train.effective_batch_size train.batch_autotune_mode "
     "train.batch_size_autotune_scale train.batch_size_autotune_timeout",
     "Verto picks a batch size that fits"},
    {"train.length_bucket_width train.pad_to_bucket_boundary train.sample_buffer_size "
     "train.prefetch_buffer_size "
     "eval.batch_size eval.batch_type eval.length_bucket_width",
     "Verto shuffles the whole corpus, and sizes its own buffers and validation batches"},

    {"train.single_pass train.average_last_checkpoints", "it is off"},
    {"eval.early_stopping.min_improvement", "any new best counts as an improvement", true},
    {"eval.early_stopping", "without steps, it does not end the run"},
    {"eval.scorers eval.external_evaluators eval.save_eval_predictions",
     "validation always reports loss, BLEU and chrF"},
    {"eval.export_on_best eval.export_format eval.max_exports_to_keep",
     "the best model is always kept in run_dir; verto export converts it"},
});

}  // namespace

std::span<const KeyGroup> tf_key_groups() {
  return tf_groups;
}

}  // namespace verto
