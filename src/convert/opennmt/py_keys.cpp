#include <algorithm>
#include <array>

#include "convert/opennmt/toolkits.h"

namespace verto {
namespace {

// Those of onmt/opts.py that a conversion reads.
constexpr const char* py_defaults = R"yaml({
  save_model: model, share_vocab: false, src_subword_type: none, tgt_subword_type: none,
  src_seq_length: 192, tgt_seq_length: 192, encoder_type: rnn, decoder_type: rnn, enc_layers: 2, dec_layers: 2,
  enc_hid_size: 500, heads: 8, transformer_ff: 2048, pos_ffn_activation_fn: relu, position_encoding: false,
  share_embeddings: false, share_decoder_embeddings: false, dropout: [0.3], attention_dropout: [0.1],
  dropout_steps: [0], batch_size: 64, batch_type: sents, normalization: sents, accum_count: [1],
  accum_steps: [0], world_size: 1, optim: sgd, learning_rate: 1.0, decay_method: none, warmup_steps: 4000,
  adam_beta1: 0.9, adam_beta2: 0.999, max_grad_norm: 5, label_smoothing: 0, average_every: 1,
  train_steps: 100000, valid_steps: 10000, early_stopping: 0, save_checkpoint_steps: 5000, keep_checkpoint: -1,
  report_every: 50, length_penalty: avg, alpha: 1.0})yaml";

constexpr const char* py_2_defaults =
    "{src_seq_length: 200, tgt_seq_length: 200, length_penalty: none, alpha: 0}";

constexpr auto py_2_names = std::to_array<std::string_view>(
    {"rnn_size", "enc_rnn_size", "dec_rnn_size", "queue_size", "pool_factor", "max_generator_batches"});

// A key within a corpus is looked up by its last part.
constexpr auto py_groups = std::to_array<KeyGroup>({
    {"path_src path_tgt data", "no corpus is read from it"},
    {"weight", "weights matter only among several training corpora, read more than once"},
    {"transforms", "none of these needs a setting; validation text is tokenized as training text is"},
    {"src_seq_length tgt_seq_length",
     "OpenNMT-py ignores it without filtertoolong; Verto drops pairs longer than data.max_length"},
    {"src_seq_length_trunc tgt_seq_length_trunc truncated_decoder", "Verto never cuts a sentence short",
     true},
    {"save_data overwrite n_sample dump_transforms dump_samples dump_fields num_threads skip_empty_level "
     "vocab_sample_queue_size learn_subwords learn_subwords_size",
     "verto train prepares the data by itself, in run_dir, and drops empty lines"},
    {"src_vocab tgt_vocab src_vocab_size tgt_vocab_size vocab_size_multiple src_words_min_frequency "
     "tgt_words_min_frequency default_specials decoder_start_token src_subword_vocab tgt_subword_vocab "
     "src_vocab_threshold tgt_vocab_threshold",
     "the vocabulary is all the pieces of the SentencePiece model"},
    {"src_subword_model tgt_subword_model src_subword_type tgt_subword_type",
     "no transform uses it, or share_vocab sets it aside"},

    {"src_onmttok_kwargs tgt_onmttok_kwargs gpt2_pretok prior_tokenization",
     "SentencePiece gets raw text, with no tokenizer before it", true},
    {"permute_sent_ratio rotate_ratio insert_ratio random_ratio mask_ratio mask_length poisson_lambda "
     "replace_length src_eq_tgt same_char same_word scripts_ok scripts_nok src_tgt_ratio avg_tok_min "
     "avg_tok_max "
     "langid doc_length max_context tm_path fuzzy_corpus_ratio fuzzy_threshold tm_delimiter fuzzy_token "
     "fuzzymatch_min_length fuzzymatch_max_length tags_dictionary_path tags_corpus_ratio max_tags "
     "paired_stag "
     "paired_etag isolated_tag src_delimiter response_patterns src_prefix tgt_prefix src_suffix tgt_suffix "
     "src_lang tgt_lang penn norm_quote_commas norm_numbers pre_replace_unicode_punct "
     "post_remove_control_chars "
     "switchout_temperature tokendrop_temperature tokenmask_temperature termbase_path "
     "src_spacy_language_model "
     "tgt_spacy_language_model term_corpus_ratio term_example_ratio src_term_stoken tgt_term_stoken "
     "tgt_term_etoken term_source_delimiter upper_corpus_ratio",
     "belongs to a transform that Verto does not apply"},
    {"feat_merge feat_vec_size feat_vec_exponent reversible_tokenization", "belongs to word features"},
    {"n_src_feats src_feats src_feats_defaults src_feats_vocab", "Verto has no word features", true},
    {"both_embeddings src_embeddings tgt_embeddings embeddings_type pre_word_vecs_enc pre_word_vecs_dec",
     "Verto does not load word embeddings", true},
    {"path_align lambda_align full_context_alignment", "Verto does not learn word alignments", true},
    {"alignment_layer alignment_heads", "Verto does not learn word alignments"},
    {"path_txt lm_prior_model lm_prior_lambda lambda_prior_lambda lm_prior_tau lambda_prior_tau "
     "zero_out_prompt_loss",
     "Verto neither trains nor uses language models", true},
    {"model_task model_type data_type", "Verto always trains from text to text"},
    {"encoder_type decoder_type layers enc_layers dec_layers hidden_size rnn_size enc_hid_size dec_hid_size "
     "enc_rnn_size dec_rnn_size word_vec_size src_word_vec_size tgt_word_vec_size heads transformer_ff "
     "pos_ffn_activation_fn dropout attention_dropout share_embeddings share_decoder_embeddings",
     "another key overrides it, or the model is not a Transformer"},
    {"cnn_kernel_width input_feed bridge brnn rnn_type context_gate bridge_extra_node bidir_edges state_dim "
     "n_edge_types n_node n_steps src_ggnn_size global_attention global_attention_function",
     "belongs to models other than the Transformer"},
    {"position_encoding position_encoding_type", "needs no setting: Verto always adds sinusoidal positions"},
    {"max_relative_positions relative_positions_buckets", "Verto has sinusoidal positions only", true},
    {"rotary_interleave rotary_theta rotary_dim num_experts_per_tok aan_useffn copy_attn_type",
     "tunes a variant of the Transformer that Verto does not have"},
    {"layer_norm self_attn_type generator_function sliding_window num_experts multiquery num_kv "
     "parallel_residual shared_layer_norm copy_attn copy_attn_force reuse_copy_attn copy_loss_by_seqlength "
     "coverage_attn lambda_coverage",
     "Verto has the standard Transformer only", true},
    {"add_qkvbias add_ffnbias norm_eps", "Verto's layers always have biases, and a fixed epsilon"},
    {"param_init param_init_glorot", "Verto has one way to draw the first weights"},
    {"train_from", "Verto cannot read OpenNMT's checkpoints, so training starts afresh; see train.init_from",
     true},
    {"reset_optim update_vocab override_opts override-opts", "belongs to train_from"},
    {"freeze_encoder freeze_decoder freeze_word_vecs_enc freeze_word_vecs_dec average_decay", "it is off"},
    {"lora_rank lora_alpha lora_dropout w_bit group_size", "belongs to lora_layers or quant_layers"},
    {"lora_layers lora_embedding quant_layers quant_type", "Verto trains all weights, at full size", true},
    {"gpu_ranks gpuid gpu world_size parallel_mode gpu_backend gpu_verbose_level master_ip master_port "
     "timeout",
     "Verto uses a GPU if there is one, and one worker for each process that mpirun starts"},
    {"model_dtype loss_scale apex_opt_level use_ckpting",
     "Verto trains in bfloat16 on a GPU that has it, with no loss scaling; see train.precision"},
    {"bucket_size bucket_size_init bucket_size_increment prefetch_factor num_workers queue_size pool_factor "
     "batch_size_multiple valid_batch_size max_generator_batches batch_size batch_type",
     "Verto shuffles the whole corpus, and sizes its own buffers and validation batches"},
    {"weight_decay", "belongs to optim: adamw"},
    {"param_init_method use_amp self_attn_backend torch_compile empty_cache_steps",
     "Verto has its own way to do this"},
    {"normalization", "needs no setting: the loss is always a mean over target tokens"},
    {"accum_count accum_steps dropout_steps", "Verto keeps one value throughout"},
    {"learning_rate decay_method warmup_steps learning_rate_decay start_decay_steps decay_steps adam_beta1 "
     "adam_beta2 max_grad_norm adagrad_accumulator_init",
     "belongs to an optimizer or a schedule that Verto does not have"},

    {"average_every", "belongs to average_decay"},
    {"train_steps single_pass epochs early_stopping early_stopping_criteria", "it does not end this run"},
    {"seed", "OpenNMT-py then draws a seed; Verto's is 1"},
    {"valid_metrics train_metrics train_eval_steps scoring_debug dump_preds",
     "validation always reports loss, BLEU and chrF; see train.valid_metric"},
    {"log_file log_file_level verbose tensorboard tensorboard_log_dir exp exp_host config save_config "
     "save_format",
     "logs, curves, the config and checkpoints always go to run_dir"},
    {"model src tgt output precision fp32 int8 n_best with_score min_length max_length max_length_ratio "
     "max_sent_length ratio length_penalty alpha coverage_penalty beta stepwise_penalty random_sampling_topk "
     "random_sampling_topp random_sampling_temp block_ngram_repeat ignore_when_blocking replace_unk "
     "ban_unk_token phrase_table avg_raw_probs tgt_file_prefix report_align gold_align report_time profile "
     "attn_debug align_debug dump_beam shard_size",
     "belongs to onmt_translate; see verto translate --help"},
});

}  // namespace

void add_py_defaults(PeerConfig& peer, const YamlNode& root) {
  peer.add_defaults(py_defaults, "default");
  const auto is_old = [](const KeyAndValue& entry) {
    return std::ranges::count(py_2_names, entry.first->text) > 0;
  };
  if (std::ranges::any_of(entries_of(root), is_old)) peer.add_defaults(py_2_defaults, "default of 2.x");
}

std::span<const KeyGroup> py_key_groups() {
  return py_groups;
}

}  // namespace verto
