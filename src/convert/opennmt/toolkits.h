#pragma once

#include <string>
#include <string_view>

#include "convert/opennmt/conversion.h"

namespace verto::convert {

// OpenNMT-py 2.x and 3.x.

void convert_py_data(Conversion& conversion);
void convert_py_tokenizer(Conversion& conversion);
void convert_py_model(Conversion& conversion);
void convert_py_training(Conversion& conversion);

// The list of transforms in force for a corpus is under this key.
std::string py_transforms_key(Conversion& conversion, const std::string& corpus);
// The keys of the transform lists of training corpora that hold `transform`.
PeerKeys py_lists_with(Conversion& conversion, const std::string& transform);
// Of a list of values that apply from the steps under `steps_key`, the one that lasts longest.
std::optional<double> py_lasting_value(Conversion& conversion, const std::string& key,
                                       const std::string& steps_key);

// A Transformer of OpenNMT-tf's catalog.
struct TfModel {
  std::string_view name;
  int layers = 6;
  int width = 512;
  int heads = 8;
  int feed_forward = 2048;
  double dropout = 0.1;
  double attention_dropout = 0.1;
  double activation_dropout = 0.1;
  bool has_pre_norm = true;
  bool has_relative_positions = false;
  enum class Sharing { none, all, automatic } sharing = Sharing::none;
  std::string_view auto_config;  // beyond that of every Transformer
};

TfModel tf_model_named(const std::string& name);  // throws Error
void add_tf_defaults(PeerConfig& peer, const TfModel& model, bool uses_auto_config);
void convert_tf_data(Conversion& conversion, const TfModel& model);
void convert_tf_model(Conversion& conversion, const TfModel& model);
void convert_tf_training(Conversion& conversion);

// What the full keys of the tokenizer options of "source" or "target" start with.
std::string tf_tokenizer_options(Conversion& conversion, const std::string& side);

// The flag, as a default under this key, so that settings can name it as their source.
inline constexpr const char* tf_model_key = "--model-type";

}  // namespace verto::convert
