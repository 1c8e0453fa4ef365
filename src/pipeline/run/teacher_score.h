#pragma once

#include <optional>
#include "common/reporter.h"
#include "pipeline/config/config.h"
#include "training/validator.h"

namespace verto::pipeline {

// The validation BLEU of the model that wrote the run's targets. Nothing if there is none, if it is gone, or
// if it wrote the validation pairs too.
std::optional<double> teacher_bleu(const Config& config, const training::Validator& validator,
                                   Reporter& reporter);

}  // namespace verto::pipeline
