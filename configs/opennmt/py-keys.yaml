# Why `verto import` does not carry over a key of OpenNMT-py that no conversion takes up. Each key covers those below
# it, and the first group that covers a key counts. A key within a corpus is looked up by its last part.
# With `matters`, a value that is not "off" changes the run.

- reason: "no corpus is read from it"
  keys: [path_src, path_tgt, data]
- reason: "weights matter only among several training corpora, read more than once"
  keys: [weight]
- reason: "none of these needs a setting; validation text is tokenized as training text is"
  keys: [transforms]
- reason: "OpenNMT-py ignores it without filtertoolong; Verto drops pairs longer than data.max_length"
  keys: [src_seq_length, tgt_seq_length]
- reason: "Verto never cuts a sentence short"
  matters: true
  keys: [src_seq_length_trunc, tgt_seq_length_trunc, truncated_decoder]
- reason: "verto train prepares the data by itself, in run_dir, and drops empty lines"
  keys: [save_data, overwrite, n_sample, dump_transforms, dump_samples, dump_fields, num_threads,
         skip_empty_level, vocab_sample_queue_size, learn_subwords, learn_subwords_size]
- reason: "the vocabulary is all the pieces of the SentencePiece model"
  keys: [src_vocab, tgt_vocab, src_vocab_size, tgt_vocab_size, vocab_size_multiple, src_words_min_frequency,
         tgt_words_min_frequency, default_specials, decoder_start_token, src_subword_vocab, tgt_subword_vocab,
         src_vocab_threshold, tgt_vocab_threshold]
- reason: "no transform uses it, or share_vocab sets it aside"
  keys: [src_subword_model, tgt_subword_model, src_subword_type, tgt_subword_type]
- reason: "SentencePiece gets raw text, with no tokenizer before it"
  matters: true
  keys: [src_onmttok_kwargs, tgt_onmttok_kwargs, gpt2_pretok, prior_tokenization]
- reason: "belongs to a transform that Verto does not apply"
  keys: [permute_sent_ratio, rotate_ratio, insert_ratio, random_ratio, mask_ratio, mask_length,
         poisson_lambda, replace_length, src_eq_tgt, same_char, same_word, scripts_ok, scripts_nok,
         src_tgt_ratio, avg_tok_min, avg_tok_max, langid, doc_length, max_context, tm_path,
         fuzzy_corpus_ratio, fuzzy_threshold, tm_delimiter, fuzzy_token, fuzzymatch_min_length,
         fuzzymatch_max_length, tags_dictionary_path, tags_corpus_ratio, max_tags, paired_stag, paired_etag,
         isolated_tag, src_delimiter, response_patterns, src_prefix, tgt_prefix, src_suffix, tgt_suffix,
         src_lang, tgt_lang, penn, norm_quote_commas, norm_numbers, pre_replace_unicode_punct,
         post_remove_control_chars, switchout_temperature, tokendrop_temperature, tokenmask_temperature,
         termbase_path, src_spacy_language_model, tgt_spacy_language_model, term_corpus_ratio,
         term_example_ratio, src_term_stoken, tgt_term_stoken, tgt_term_etoken, term_source_delimiter,
         upper_corpus_ratio]
- reason: "belongs to word features"
  keys: [feat_merge, feat_vec_size, feat_vec_exponent, reversible_tokenization]
- reason: "Verto has no word features"
  matters: true
  keys: [n_src_feats, src_feats, src_feats_defaults, src_feats_vocab]
- reason: "Verto does not load word embeddings"
  matters: true
  keys: [both_embeddings, src_embeddings, tgt_embeddings, embeddings_type, pre_word_vecs_enc,
         pre_word_vecs_dec]
- reason: "Verto does not learn word alignments"
  matters: true
  keys: [path_align, lambda_align, full_context_alignment]
- reason: "Verto does not learn word alignments"
  keys: [alignment_layer, alignment_heads]
- reason: "Verto neither trains nor uses language models"
  matters: true
  keys: [path_txt, lm_prior_model, lm_prior_lambda, lambda_prior_lambda, lm_prior_tau, lambda_prior_tau,
         zero_out_prompt_loss]
- reason: "Verto always trains from text to text"
  keys: [model_task, model_type, data_type]
- reason: "another key overrides it, or the model is not a Transformer"
  keys: [encoder_type, decoder_type, layers, enc_layers, dec_layers, hidden_size, rnn_size, enc_hid_size,
         dec_hid_size, enc_rnn_size, dec_rnn_size, word_vec_size, src_word_vec_size, tgt_word_vec_size, heads,
         transformer_ff, pos_ffn_activation_fn, dropout, attention_dropout, share_embeddings,
         share_decoder_embeddings]
- reason: "belongs to models other than the Transformer"
  keys: [cnn_kernel_width, input_feed, bridge, brnn, rnn_type, context_gate, bridge_extra_node, bidir_edges,
         state_dim, n_edge_types, n_node, n_steps, src_ggnn_size, global_attention, global_attention_function]
- reason: "needs no setting: Verto always adds sinusoidal positions"
  keys: [position_encoding, position_encoding_type]
- reason: "Verto has sinusoidal positions only"
  matters: true
  keys: [max_relative_positions, relative_positions_buckets]
- reason: "tunes a variant of the Transformer that Verto does not have"
  keys: [rotary_interleave, rotary_theta, rotary_dim, num_experts_per_tok, aan_useffn, copy_attn_type]
- reason: "Verto has the standard Transformer only"
  matters: true
  keys: [layer_norm, self_attn_type, generator_function, sliding_window, num_experts, multiquery, num_kv,
         parallel_residual, shared_layer_norm, copy_attn, copy_attn_force, reuse_copy_attn,
         copy_loss_by_seqlength, coverage_attn, lambda_coverage]
- reason: "Verto's layers always have biases, and a fixed epsilon"
  keys: [add_qkvbias, add_ffnbias, norm_eps]
- reason: "Verto has one way to draw the first weights"
  keys: [param_init, param_init_glorot]
- reason: "Verto cannot read OpenNMT's checkpoints, so training starts afresh; see train.init_from"
  matters: true
  keys: [train_from]
- reason: "belongs to train_from"
  keys: [reset_optim, update_vocab, override_opts, override-opts]
- reason: "it is off"
  keys: [freeze_encoder, freeze_decoder, freeze_word_vecs_enc, freeze_word_vecs_dec, average_decay]
- reason: "belongs to lora_layers or quant_layers"
  keys: [lora_rank, lora_alpha, lora_dropout, w_bit, group_size]
- reason: "Verto trains all weights, at full size"
  matters: true
  keys: [lora_layers, lora_embedding, quant_layers, quant_type]
- reason: "Verto uses a GPU if there is one, and one worker for each process that mpirun starts"
  keys: [gpu_ranks, gpuid, gpu, world_size, parallel_mode, gpu_backend, gpu_verbose_level, master_ip,
         master_port, timeout]
- reason: "Verto trains in bfloat16 on a GPU that has it, with no loss scaling; see train.precision"
  keys: [model_dtype, loss_scale, apex_opt_level, use_ckpting]
- reason: "Verto shuffles the whole corpus, and sizes its own buffers and validation batches"
  keys: [bucket_size, bucket_size_init, bucket_size_increment, prefetch_factor, num_workers, queue_size,
         pool_factor, batch_size_multiple, valid_batch_size, max_generator_batches, batch_size, batch_type]
- reason: "belongs to optim: adamw"
  keys: [weight_decay]
- reason: "Verto has its own way to do this"
  keys: [param_init_method, use_amp, self_attn_backend, torch_compile, empty_cache_steps]
- reason: "needs no setting: the loss is always a mean over target tokens"
  keys: [normalization]
- reason: "Verto keeps one value throughout"
  keys: [accum_count, accum_steps, dropout_steps]
- reason: "belongs to an optimizer or a schedule that Verto does not have"
  keys: [learning_rate, decay_method, warmup_steps, learning_rate_decay, start_decay_steps, decay_steps,
         adam_beta1, adam_beta2, max_grad_norm, adagrad_accumulator_init]
- reason: "belongs to average_decay"
  keys: [average_every]
- reason: "it does not end this run"
  keys: [train_steps, single_pass, epochs, early_stopping, early_stopping_criteria]
- reason: "OpenNMT-py then draws a seed; Verto's is 1"
  keys: [seed]
- reason: "validation always reports loss, BLEU and chrF; see train.valid_metric"
  keys: [valid_metrics, train_metrics, train_eval_steps, scoring_debug, dump_preds]
- reason: "logs, curves, the config and checkpoints always go to run_dir"
  keys: [log_file, log_file_level, verbose, tensorboard, tensorboard_log_dir, exp, exp_host, config,
         save_config, save_format]
- reason: "belongs to onmt_translate; see verto translate --help"
  keys: [model, src, tgt, output, precision, fp32, int8, n_best, with_score, min_length, max_length,
         max_length_ratio, max_sent_length, ratio, length_penalty, alpha, coverage_penalty, beta,
         stepwise_penalty, random_sampling_topk, random_sampling_topp, random_sampling_temp,
         block_ngram_repeat, ignore_when_blocking, replace_unk, ban_unk_token, phrase_table, avg_raw_probs,
         tgt_file_prefix, report_align, gold_align, report_time, profile, attn_debug, align_debug, dump_beam,
         shard_size]
