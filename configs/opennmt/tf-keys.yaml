# Why `verto import` does not carry over a key of OpenNMT-tf that no conversion takes up. Each key covers those below
# it, and the first group that covers a key counts. With `matters`, a value that is not "off" changes the run.

- reason: "the values that it stands for are written out"
  keys: [auto_config]
- reason: "weights matter only among several training corpora"
  keys: [data.train_files_weights]
- reason: "the vocabulary is all the pieces of the SentencePiece model"
  keys: [data.source_vocabulary, data.target_vocabulary, data.vocabulary, data.export_vocabulary_assets,
         data.source_export_vocabulary_assets, data.target_export_vocabulary_assets]
- reason: "SentencePiece gets raw text, with no tokenizer before it"
  matters: true
  keys: [data.source_tokenization, data.target_tokenization, data.tokenization]
- reason: "Verto adds its own markers"
  keys: [data.source_sequence_controls, data.target_sequence_controls, data.sequence_controls]
- reason: "Verto does not load word embeddings"
  matters: true
  keys: [data.source_embedding, data.target_embedding, data.embedding]
- reason: "Verto does not learn word alignments"
  matters: true
  keys: [data.train_alignments, params.guided_alignment_type, params.guided_alignment_weight]
- reason: "Verto weighs whole corpora only; see repeat"
  matters: true
  keys: [data.example_weights]
- reason: "belongs to models other than the Transformer"
  keys: [data.tagging_scheme, params.scheduled_sampling_type, params.scheduled_sampling_k,
         params.scheduled_sampling_read_probability]
- reason: "Adam's epsilon is fixed"
  keys: [params.optimizer_params.epsilon]
- reason: "Verto's optimizer and schedules have no such setting"
  matters: true
  keys: [params.optimizer, params.optimizer_params, params.learning_rate, params.decay_type,
         params.decay_params, params.decay_step_duration, params.start_decay_steps,
         params.minimum_learning_rate]
- reason: "Verto's loss has no such term"
  matters: true
  keys: [params.regularization, params.contrastive_learning, params.max_margin_eta, params.mask_loss_outliers]
- reason: "needs no setting: the loss is always a mean over target tokens"
  keys: [params.average_loss_in_time]
- reason: "belongs to translating or scoring; see verto translate --help"
  keys: [params.coverage_penalty, params.minimum_decoding_length, params.maximum_decoding_length,
         params.sampling_topk, params.sampling_temperature, params.num_hypotheses,
         params.replace_unknown_target, params.decoding_noise, params.decoding_subword_token,
         params.decoding_subword_token_is_spacer, params.tflite_output_size, infer, score]
- reason: "Verto picks a batch size that fits"
  keys: [train.batch_size, train.batch_type, train.effective_batch_size, train.batch_autotune_mode,
         train.batch_size_autotune_scale, train.batch_size_autotune_timeout]
- reason: "Verto shuffles the whole corpus, and sizes its own buffers and validation batches"
  keys: [train.length_bucket_width, train.pad_to_bucket_boundary, train.sample_buffer_size,
         train.prefetch_buffer_size, eval.batch_size, eval.batch_type, eval.length_bucket_width]
- reason: "it is off"
  keys: [train.single_pass, train.average_last_checkpoints]
- reason: "any new best counts as an improvement"
  matters: true
  keys: [eval.early_stopping.min_improvement]
- reason: "without steps, it does not end the run"
  keys: [eval.early_stopping]
- reason: "validation always reports loss, BLEU and chrF"
  keys: [eval.scorers, eval.external_evaluators, eval.save_eval_predictions]
- reason: "the best model is always kept in run_dir; verto export converts it"
  keys: [eval.export_on_best, eval.export_format, eval.max_exports_to_keep]
