#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "model/architecture.h"
#include "model/json_fields.h"

namespace verto::model {

// As model.json holds it.
Json architecture_to_json(const Architecture& architecture);

// A flag, a choice or a feature that is missing takes its default. An unknown key is noted as a problem.
Architecture read_architecture(JsonFields fields);

// A field's value as people write it: "512", "pre", "null".
std::string field_text(const Architecture& architecture, const std::string& key);

}  // namespace verto::model
