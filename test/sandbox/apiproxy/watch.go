package apiproxy

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

// openWatch lets a new fault reach a watch that has already begun.
type openWatch struct {
	request    Request
	interrupts chan effect
}

// interrupt replaces an older interruption that is still unread. The caller holds the proxy's mutex.
func (w *openWatch) interrupt(with effect) {
	select {
	case <-w.interrupts:
	default:
	}
	w.interrupts <- with
}

func (p *Proxy) serveWatch(w http.ResponseWriter, r *http.Request, request Request) {
	watch, fault := p.openWatch(request)
	defer p.closeWatch(watch)
	if fault.Watch == ExpireAsStatus {
		fault.Status = http.StatusGone
	}
	if p.intercept(w, r, request, fault) {
		return
	}
	response, err := p.transport.RoundTrip(p.upstreamWatch(r))
	if err != nil {
		p.record(request, 0)
		cutConnection()
	}
	defer response.Body.Close()
	p.record(request, response.StatusCode)
	for _, name := range []string{"Content-Type", "Retry-After"} {
		w.Header()[name] = response.Header[name]
	}
	w.WriteHeader(response.StatusCode)
	watch.relay(r.Context(), w, readLines(r.Context(), response.Body), fault)
}

// openWatch registers and chooses in one step, so that no fault can slip between the two.
func (p *Proxy) openWatch(request Request) (*openWatch, effect) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	watch := &openWatch{request: request, interrupts: make(chan effect, 1)}
	p.watches[watch] = struct{}{}
	return watch, p.chooseFault(request)
}

func (p *Proxy) closeWatch(watch *openWatch) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.watches, watch)
}

// upstreamWatch asks for plain JSON, in which each event is a line.
func (p *Proxy) upstreamWatch(r *http.Request) *http.Request {
	upstream := r.Clone(r.Context())
	upstream.URL.Scheme, upstream.URL.Host, upstream.RequestURI = p.upstream.Scheme, p.upstream.Host, ""
	upstream.Header.Del("Accept-Encoding")
	upstream.Header.Set("Accept", strings.ReplaceAll(r.Header.Get("Accept"), "vnd.kubernetes.protobuf", "json"))
	return upstream
}

func (watch *openWatch) relay(ctx context.Context, w http.ResponseWriter, lines <-chan line, fault effect) {
	for {
		switch {
		case fault.Cut != "":
			cutConnection()
		case fault.Watch == ExpireAsEvent:
			_ = json.NewEncoder(w).Encode(map[string]any{"type": "ERROR", "object": failure(http.StatusGone)})
			return
		case fault.Watch == ExpireAsStatus:
			return
		case fault.Watch == Silence:
			lines = nil
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-ctx.Done():
			return
		case fault = <-watch.interrupts:
		case line := <-lines:
			if len(watch.interrupts) > 0 {
				fault = <-watch.interrupts // It came first, so the line is lost.
			} else if !deliver(w, line) {
				return
			}
		}
	}
}

// line is one event, or with err set, what was left at the end of the stream.
type line struct {
	text []byte
	err  error
}

// deliver passes a line on, and reports whether more will follow.
func deliver(w io.Writer, line line) bool {
	_, _ = w.Write(line.text)
	if line.err != nil && !errors.Is(line.err, io.EOF) {
		cutConnection()
	}
	return line.err == nil
}

func readLines(ctx context.Context, stream io.Reader) <-chan line {
	lines := make(chan line)
	go func() {
		reader := bufio.NewReader(stream)
		for next := (line{}); next.err == nil; {
			next.text, next.err = reader.ReadBytes('\n')
			select {
			case lines <- next:
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}
