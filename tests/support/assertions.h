#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string_view>

namespace verto::testing {

// EXPECT_TRUE(mentions(text, {"a", "b"})): the text holds every part.
::testing::AssertionResult mentions(std::string_view text, std::initializer_list<std::string_view> parts);

// EXPECT_TRUE(refuses([&] { ... }, "code", {"a"})): the step throws Error with that code, a fix and those
// parts.
::testing::AssertionResult refuses(const std::function<void()>& step, std::string_view code,
                                   std::initializer_list<std::string_view> parts = {});

}  // namespace verto::testing
