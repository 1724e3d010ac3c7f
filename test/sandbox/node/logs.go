package node

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"
)

const kubeletPort = 10250

// serveLogs answers the API server's requests for logs, as each Node's kubelet would.
func (a *Agent) serveLogs(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", a.serveLog)
	for _, name := range Names {
		listener, err := tls.Listen("tcp", netip.AddrPortFrom(Address(name), kubeletPort).String(), a.TLS)
		if err != nil {
			return err
		}
		go func() { log.Print(http.Serve(listener, routes)) }()
	}
	go a.histories.keep(ctx)
	return nil
}

func (a *Agent) serveLog(w http.ResponseWriter, r *http.Request) {
	options, err := parseLogOptions(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	path := a.Logs.Path(LogName(r.PathValue("namespace"), r.PathValue("pod"), r.PathValue("container")))
	start, exists := a.histories.sizeAt(path, options.since)
	if !exists {
		http.Error(w, "the container has not started", http.StatusBadRequest)
		return
	}
	text, _ := os.ReadFile(path) // A container that prints nothing may have no file.
	w.Header().Set("Content-Type", "text/plain")
	_, _ = w.Write(options.tail(text[min(start, len(text)):]))
}

type logOptions struct {
	since     time.Time
	tailLines int // Negative for all.
}

// parseLogOptions refuses an option that it would otherwise ignore.
func parseLogOptions(query url.Values) (options logOptions, err error) {
	options.tailLines = -1
	for name := range query {
		switch value := query.Get(name); name {
		case "sinceTime":
			options.since, err = time.Parse(time.RFC3339, value)
		case "sinceSeconds":
			var age time.Duration
			age, err = time.ParseDuration(value + "s")
			options.since = time.Now().Add(-age)
		case "tailLines":
			options.tailLines, err = strconv.Atoi(value)
		default:
			err = fmt.Errorf("the sandbox's logs have no option %s", name)
		}
		if err != nil {
			break
		}
	}
	return options, err
}

func (o logOptions) tail(text []byte) []byte {
	if o.tailLines < 0 {
		return text
	}
	lines := slices.Collect(bytes.Lines(text))
	return bytes.Join(lines[max(0, len(lines)-o.tailLines):], nil)
}
