#pragma once

// The one header through which tests see CAF's test framework. Define CAF_SUITE, as the file's name
// less `_test.cpp`, before including it. Several suites are compiled as one unit, so each has a
// namespace of its own.

#include <caf/test/unit_test.hpp>
