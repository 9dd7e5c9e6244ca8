// What the tests of the OpenCL API share. They expect the default device, mppa256.
#pragma once

#include "tests/support/calls.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

namespace mppasim::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

using Triple = std::array<std::size_t, 3>;

/// Calls a function that ends in `errcode_ret` and should fail, and gives its error.
template <typename Function, typename... Arguments>
cl_int errorOf(Function function, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &status), nullptr);
  return status;
}

class ApiTest : public testing::Test {
protected:
  TestDevice cl;
};

} // namespace mppasim::test
