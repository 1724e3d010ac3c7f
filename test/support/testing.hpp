#pragma once

// The one header through which tests see CAF's test framework. Define CAF_SUITE, as the file's name
// less `_test.cpp`, before including it.

#include <caf/test/unit_test.hpp>
