#include <fmt/format.h>

#include <algorithm>

#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"

namespace verto::convert {
namespace {

void convert_py_batches(Conversion& conversion) {
  const bool counts_tokens = conversion.choice("batch_type", {"sents", "tokens"}) == "tokens";
  const auto size = static_cast<double>(conversion.whole("batch_size").value_or(0));
  if (size <= 0) conversion.differ("batch_size", "Verto picks a batch size");
  // GPUs that split the model's tensors all work on the same batch.
  const bool splits_data = conversion.text("parallel_mode") != "tensor_parallel";
  const double gpus = splits_data ? std::max(conversion.number("world_size").value_or(1), 1.0) : 1;
  const double batches = py_lasting_value(conversion, "accum_count", "accum_steps").value_or(1);
  convert_batch_sizes(conversion, counts_tokens, {size, {"batch_size", "batch_type"}},
                      {size * batches * gpus, {"accum_count", splits_data ? "world_size" : "parallel_mode"}});
  if (conversion.choice("normalization", {"sents", "tokens"}) == "sents") {
    conversion.differ("normalization",
                      "the loss is a mean over target tokens, which matters little under Adam");
  }
}

void convert_py_rate(Conversion& conversion) {
  const std::string method = conversion.choice("decay_method", {"noam", "noamwd", "rsqrt", "none"});
  const Sourced rate{conversion.number("learning_rate").value_or(0), {"learning_rate"}};
  const Sourced warmup{conversion.number("warmup_steps").value_or(0), {"warmup_steps"}};
  if (method == "none") {
    conversion.set("train.learning_rate", rate.value, rate.from);
    conversion.differ("decay_method",
                      "the learning rate warms up to learning_rate, then falls as 1 / sqrt(step); "
                      "OpenNMT-py holds it until start_decay_steps");
    return;
  }
  conversion.set("train.schedule", "inverse_sqrt", {"decay_method"});
  if (method == "rsqrt") {
    convert_rsqrt(conversion, rate, warmup, "decay_method");
    return;
  }
  for (const char* key : {"hidden_size", "rnn_size", "enc_rnn_size", "enc_hid_size"}) {
    if (conversion.number(key).value_or(0) <= 0) continue;
    convert_noam(conversion, rate, {*conversion.number(key), {key}}, warmup);
    break;
  }
  if (method == "noamwd")
    conversion.differ("decay_method", "the learning rate follows noam, without the further drops");
}

void convert_py_optimizer(Conversion& conversion) {
  const std::string name =
      conversion.choice("optim", {"sgd", "adagrad", "adadelta", "adafactor", "adam", "adamw", "sparseadam",
                                  "fusedadam", "adamw8bit", "pagedadamw8bit", "pagedadamw32bit"});
  conversion.copy("train.label_smoothing", "label_smoothing");
  if (name.find("adam") == std::string::npos) {
    conversion.differ(
        "optim", "Verto trains with Adam only, so the learning rate, warm-up and clipping are its defaults");
    return;
  }
  constexpr double adamw_decay = 0.01;
  if (name == "adamw") {  // Eole's, which has a key for it
    conversion.set("train.weight_decay", conversion.number("weight_decay").value_or(0),
                   {"optim", "weight_decay"});
  } else {
    conversion.set("train.weight_decay", name.find("adamw") == std::string::npos ? 0 : adamw_decay,
                   {"optim"});
  }
  conversion.copy("train.adam_beta1", "adam_beta1");
  conversion.copy("train.adam_beta2", "adam_beta2");
  conversion.copy("train.clip_norm", "max_grad_norm");
  convert_py_rate(conversion);
}

void convert_py_length_of_run(Conversion& conversion) {
  if (conversion.flag("single_pass")) {
    conversion.set("train.epochs", 1, {"single_pass"});
  } else if (conversion.whole("train_steps") > 0) {
    conversion.copy("train.max_steps", "train_steps");
  } else if (conversion.whole("early_stopping") <= 0) {
    conversion.differ("train_steps", "without a limit, Verto fits the number of epochs to the corpus");
  }
  if (conversion.whole("early_stopping") > 0) {
    conversion.copy("train.patience", "early_stopping");
    conversion.set("train.valid_metric", "loss", {"early_stopping", "early_stopping_criteria"});
    if (std::ranges::count(conversion.list("early_stopping_criteria"), "accuracy") > 0) {
      conversion.differ("early_stopping_criteria", "Verto judges by the loss, and does not measure accuracy");
    }
  }
}

void convert_py_records(Conversion& conversion) {
  constexpr double every_checkpoint = 1'000'000;
  conversion.copy("train.valid_every", "valid_steps");
  conversion.copy("train.save_every", "save_checkpoint_steps");
  conversion.copy("train.log_every", "report_every");
  if (conversion.whole("keep_checkpoint") < 0) {
    conversion.set("train.keep_checkpoints", every_checkpoint, {"keep_checkpoint"}, "That is, all of them.");
  } else {
    conversion.copy("train.keep_checkpoints", "keep_checkpoint");
  }
}

// These belong to onmt_translate, so a training config that leaves them out says nothing about them.
void convert_py_search(Conversion& conversion) {
  conversion.copy("translate.beam", "beam_size");
  if (!conversion.is_stated("length_penalty") && !conversion.is_stated("alpha")) return;
  const PeerKeys from{"length_penalty", "alpha"};
  const std::string form = conversion.choice("length_penalty", {"none", "wu", "avg"});
  if (form == "wu") {
    convert_wu_penalty(conversion, "alpha", from);
  } else {
    conversion.set("translate.length_penalty", form == "avg" ? conversion.number("alpha").value_or(1) : 0,
                   from);
  }
}

}  // namespace

std::optional<double> py_lasting_value(Conversion& conversion, const std::string& key,
                                       const std::string& steps_key) {
  const std::vector<double> values = conversion.numbers(key);
  if (values.empty()) return std::nullopt;
  if (std::ranges::count(values, values.front()) == std::ssize(values)) return values.front();
  std::vector<double> starts = conversion.numbers(steps_key);
  if (starts.size() != values.size()) {
    conversion.refuse(key, fmt::format("one value for each of {}", steps_key));
    return std::nullopt;
  }
  const double limit = conversion.number("train_steps").value_or(0);
  const double end = limit > 0 ? limit : std::numeric_limits<double>::max();
  starts.push_back(end);
  const auto span = [&](std::size_t index) { return std::min(starts[index + 1], end) - starts[index]; };
  std::size_t longest = 0;
  for (std::size_t index = 1; index < values.size(); ++index)
    longest = span(index) > span(longest) ? index : longest;
  conversion.differ(
      key, fmt::format("Verto keeps one value throughout: {}, which lasts longest", values[longest]));
  return values[longest];
}

void convert_py_training(Conversion& conversion) {
  if (conversion.whole("seed") > 0) conversion.copy("seed", "seed");
  if (conversion.choice("model_dtype", {"fp32", "fp16"}) == "fp32") {
    conversion.set("train.precision", "float32", {"model_dtype"});
  }
  convert_py_batches(conversion);
  convert_py_optimizer(conversion);
  convert_py_length_of_run(conversion);
  convert_py_records(conversion);
  convert_py_search(conversion);
}

}  // namespace verto::convert
