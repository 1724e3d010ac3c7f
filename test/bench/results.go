package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// result is one run of one benchmark, with every sample.
type result struct {
	Benchmark string
	Began     time.Time
	Took      time.Duration
	Plan      plan
	Figures   []figure
}

// resultStore is a directory with the last result of each benchmark, and the logs of each trial.
type resultStore string

func (s resultStore) fileOf(benchmark string) string {
	return filepath.Join(string(s), benchmark+".json")
}

func (s resultStore) logsOf(o order) string { return filepath.Join(string(s), "logs", o.String()) }

func (s resultStore) forget(benchmark string) error {
	return errors.Join(os.MkdirAll(string(s), 0o755), os.RemoveAll(s.fileOf(benchmark)))
}

func (s resultStore) save(r result) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(s.fileOf(r.Benchmark), encoded, 0o644)
}

// load leaves out the benchmarks that have no result.
func (s resultStore) load(wanted []benchmark) (results []result, err error) {
	for _, b := range wanted {
		encoded, err := os.ReadFile(s.fileOf(b.name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var r result
		if err := errors.Join(err, json.Unmarshal(encoded, &r)); err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}
