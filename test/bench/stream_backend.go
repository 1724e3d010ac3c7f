package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/websocket"
	"google.golang.org/grpc"
	"sigs.k8s.io/gateway-api-conformance-images/echo-basic/grpcechoserver"
)

// The echo server of the sandbox's Pods has no gRPC streams and no slow downloads, so the trial serves its own.

const (
	backendHTTPPort = 8081
	backendGRPCPort = 8082
	socketPath      = "/steady/socket"
	downloadPath    = "/steady/download"
	downloadPiece   = 16 << 10
)

// serveStreams answers on every address of network.StandInRange. Downloads end when `until` is done.
func serveStreams(until context.Context) (stop func(), err error) {
	forHTTP, httpErr := net.Listen("tcp4", fmt.Sprint(":", backendHTTPPort))
	forGRPC, grpcErr := net.Listen("tcp4", fmt.Sprint(":", backendGRPCPort))
	if err := errors.Join(httpErr, grpcErr); err != nil {
		return nil, err
	}
	paths := http.NewServeMux()
	paths.HandleFunc("/", nameEndpoint)
	paths.Handle(socketPath, websocket.Handler(func(socket *websocket.Conn) { _, _ = io.Copy(socket, socket) }))
	paths.HandleFunc(downloadPath, func(w http.ResponseWriter, _ *http.Request) { trickle(until, w) })
	httpServer, grpcServer := &http.Server{Handler: paths}, grpc.NewServer(grpc.UnknownServiceHandler(echoMessages))
	// Each returns only once it is stopped.
	go func() { _ = httpServer.Serve(forHTTP) }()
	go func() { _ = grpcServer.Serve(forGRPC) }()
	return func() { httpServer.Close(); grpcServer.Stop() }, nil
}

func nameEndpoint(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(endpointHeader, r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).IP.String())
}

func trickle(until context.Context, w http.ResponseWriter) {
	for piece := make([]byte, downloadPiece); until.Err() == nil; time.Sleep(streamPause) {
		if _, err := w.Write(piece); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}

func echoMessages(_ any, call grpc.ServerStream) error {
	for {
		var message grpcechoserver.EchoRequest
		if err := call.RecvMsg(&message); err != nil {
			return err
		}
		if err := call.SendMsg(&message); err != nil {
			return err
		}
	}
}
