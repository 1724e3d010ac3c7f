package node

import (
	"context"
	"os"
	"sync"
	"time"

	"troupe/test/sandbox/poll"
)

// A request for the lines since a moment may also get those of this long before.
const logSamplePause = 500 * time.Millisecond

// logHistories tells when lines were written, by sampling the size of each log. Stamping each line would put
// the sandbox between the proxy and its file, and slow the benchmarks.
type logHistories struct {
	mutex  sync.Mutex
	byPath map[string][]logSample
}

// logSample says that a log had that many bytes by then.
type logSample struct {
	time time.Time
	size int
}

// follow leaves out what an earlier Pod of the same name wrote.
func (h *logHistories) follow(path string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.byPath == nil {
		h.byPath = map[string][]logSample{}
	}
	h.byPath[path] = []logSample{{size: sizeOf(path)}}
}

func (h *logHistories) forget(path string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.byPath, path)
}

func (h *logHistories) keep(ctx context.Context) {
	for ; ctx.Err() == nil; poll.Sleep(ctx, logSamplePause) {
		h.sample()
	}
}

func (h *logHistories) sample() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for path, samples := range h.byPath {
		if size := sizeOf(path); size != samples[len(samples)-1].size {
			h.byPath[path] = append(samples, logSample{time.Now(), size})
		}
	}
}

// sizeAt never overstates, so no line that was written after the moment is lost.
func (h *logHistories) sizeAt(path string, moment time.Time) (size int, exists bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	samples, exists := h.byPath[path]
	for _, sample := range samples {
		if !sample.time.After(moment) {
			size = sample.size
		}
	}
	return size, exists
}

func sizeOf(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Size())
}
