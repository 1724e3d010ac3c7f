package main

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/gateway-api-conformance-images/echo-basic/grpcechoserver"

	"troupe/test/sandbox/sandboxtest"
)

// This file is the clients of long-lived connections. stream_backend.go has their other ends.

const (
	// streamPause lies between a stream's messages, and between the pieces of a download.
	streamPause = 250 * time.Millisecond
	// streamPatience is how long a stream may take to answer before it counts as cut.
	streamPatience = 30 * time.Second
)

// stream holds one connection until `until` is done, and then ends it in good order. It calls opened once it carries data.
type stream func(until context.Context, opened func()) error

// streamGroup keeps a number of streams of one sort open. One that is cut is counted, and replaced.
type streamGroup struct {
	name        string
	size        int
	hold        stream
	opened, cut atomic.Int64
}

func (g *streamGroup) start(r *rig, until context.Context, running *sync.WaitGroup) {
	for range g.size {
		running.Go(func() {
			for until.Err() == nil {
				if err := g.hold(until, func() { g.opened.Add(1) }); err != nil {
					r.say("one of the %s was cut: %v", g.name, err)
					g.cut.Add(1)
					time.Sleep(streamPause)
				}
			}
		})
	}
}

func (g *streamGroup) checkOpen() error {
	return sandboxtest.Expect(g.opened.Load() >= int64(g.size), "%d of %d %s are open", g.opened.Load(), g.size, g.name)
}

// converse makes one more exchange after the end, so that a cut during the last edit shows too.
func converse(until context.Context, opened, hangUp func(), exchange func() error) error {
	watchdog := time.AfterFunc(streamPatience, hangUp)
	defer watchdog.Stop()
	for opened = sync.OnceFunc(opened); ; time.Sleep(streamPause) {
		isLast := until.Err() != nil
		if err := exchange(); err != nil || isLast {
			return err
		}
		opened()
		watchdog.Reset(streamPatience)
	}
}

func webSocketTo(address string) stream {
	return func(until context.Context, opened func()) error {
		config, err := websocket.NewConfig("ws://"+address+socketPath, "http://"+address)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.Background(), streamPatience)
		defer cancel()
		socket, err := config.DialContext(ctx)
		if err != nil {
			return err
		}
		defer socket.Close()
		return converse(until, opened, func() { _ = socket.SetDeadline(time.Now()) }, func() error {
			var answer string
			return inOrder(
				func() error { return websocket.Message.Send(socket, "ping") },
				func() error { return websocket.Message.Receive(socket, &answer) })
		})
	}
}

func grpcStreamTo(address string, client *tls.Config) stream {
	return func(until context.Context, opened func()) error {
		connection, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(address, "443"),
			grpc.WithNoProxy(), grpc.WithTransportCredentials(credentials.NewTLS(client)))
		if err != nil {
			return err
		}
		defer connection.Close()
		ctx, hangUp := context.WithCancel(context.Background())
		defer hangUp()
		call, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/bench.Streams/Echo")
		if err != nil {
			return err
		}
		return converse(until, opened, hangUp, func() error {
			var message grpcechoserver.EchoRequest
			return errors.Join(call.SendMsg(&message), call.RecvMsg(&message))
		})
	}
}

// downloadFrom reads one response, which the backend goes on sending until the same `until` is done.
func downloadFrom(address string) stream {
	return func(until context.Context, opened func()) error {
		ctx, hangUp := context.WithCancel(context.Background())
		defer hangUp()
		defer context.AfterFunc(until, func() { time.AfterFunc(streamPatience, hangUp) })()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+downloadPath, nil)
		if err != nil {
			return err
		}
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if err := sandboxtest.Equal("the status", response.StatusCode, http.StatusOK); err != nil {
			return err
		}
		opened()
		_, err = io.Copy(io.Discard, response.Body)
		return errors.Join(err, sandboxtest.Expect(until.Err() != nil, "it ended early"))
	}
}
