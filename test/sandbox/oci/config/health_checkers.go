package config

import (
	"cmp"
	"math"
	"regexp"
)

// The rules here hold for the health checkers of both services.

const (
	minIntervalMillis        = 1000
	minNetworkIntervalMillis = 10_000
	maxIntervalMillis        = 1_800_000
	maxTimeoutMillis         = 600_000
)

var urlPath = regexp.MustCompile(`^/[!-~]*$`)

func checkSchedule(intervalMillis, leastIntervalMillis, timeoutMillis, retries int) error {
	return cmp.Or(
		requireRange("healthChecker.retries", retries, 1, math.MaxInt32),
		requireRange("healthChecker.intervalInMillis", intervalMillis, leastIntervalMillis, maxIntervalMillis),
		requireRange("healthChecker.timeoutInMillis", timeoutMillis, 1, maxTimeoutMillis),
		require(timeoutMillis < intervalMillis, "healthChecker.timeoutInMillis must be less than intervalInMillis"),
	)
}

func checkBodyPattern(pattern *string) error {
	_, err := regexp.Compile(valueOf(pattern))
	return notEmulatedIf(err != nil, "a responseBodyRegex outside the syntax of RE2")
}
