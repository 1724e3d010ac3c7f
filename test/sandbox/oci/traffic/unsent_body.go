package traffic

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"
)

// unsentBody is a request's body that knows whether any of it has been taken.
type unsentBody struct {
	source  io.Reader
	wasRead atomic.Bool
}

func (b *unsentBody) Read(into []byte) (int, error) {
	b.wasRead.Store(true)
	return b.source.Read(into)
}

// keepUntilSent lets net/http move a request to a new connection to the same backend, if a GOAWAY arrives between
// its choice of a connection and its first byte. Otherwise it fails a request with a body that it never sent.
func keepUntilSent(out *http.Request) {
	if out.Body == nil {
		return
	}
	body := &unsentBody{source: out.Body}
	out.Body = io.NopCloser(body)
	out.GetBody = func() (io.ReadCloser, error) {
		if body.wasRead.Load() {
			return nil, errors.New("the body has been sent")
		}
		return io.NopCloser(body), nil
	}
}
