package traffic

import (
	"context"
	"io"
	"net/http"
	"time"
)

// This file ties an HTTP request and its response to a flow, which times each direction.

// watchRequest makes the request's body count as the client's activity, and ends a wait for more of
// it when the flow ends. The handler must call release before it returns.
func (f *flow) watchRequest(w http.ResponseWriter, r *http.Request) (watched *http.Request, release func()) {
	watched = r.WithContext(f)
	if r.ContentLength == 0 {
		return watched, func() {}
	}
	watched.Body = readCloser{io.TeeReader(r.Body, f.fromClient), r.Body}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(f, func() {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // It fails only if the client has gone.
		close(interrupted)
	})
	return watched, func() {
		if !stop() {
			<-interrupted
		}
	}
}

// watchResponse makes the response count as the backend's activity. After an upgrade, its body also
// carries what the client sends.
func (f *flow) watchResponse(response *http.Response) {
	f.fromBackend.restart()
	body := readCloser{io.TeeReader(response.Body, f.fromBackend), response.Body}
	if upgraded, isUpgraded := response.Body.(io.Writer); isUpgraded {
		response.Body = readWriteCloser{body, io.MultiWriter(f.fromClient, upgraded)}
		return
	}
	response.Body = body
}

type readCloser struct {
	io.Reader
	io.Closer
}

type readWriteCloser struct {
	io.ReadCloser
	io.Writer
}
