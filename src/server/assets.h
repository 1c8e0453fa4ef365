#pragma once

#include <string>
#include <string_view>
#include "server/model_set.h"
#include "server/options.h"

namespace verto::server {

// A file of the folder assets. The build defines this.
std::string built_in_asset(std::string_view name);

// assets/openapi.json, with this server's languages and limits filled in.
std::string openapi_description(const ModelSet& models, const ServerOptions& options);

}  // namespace verto::server
