#pragma once

#include <filesystem>
#include <optional>

namespace verto::testing {

std::filesystem::path source_root();
std::filesystem::path binary_root();

// The folder of real corpora named by the environment variable VERTO_TEST_DATA. Tests that need it skip
// when it is unset.
std::optional<std::filesystem::path> real_data();

}  // namespace verto::testing
