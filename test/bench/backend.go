package main

import (
	"bufio"
	"io"
	"net"
	"net/http"
)

// This file is the backend of every endpoint in network.StandInRange. The sandbox's echo server would cost more
// CPU for a request than the proxies that are measured.

const (
	// endpointHeader says at which address a request arrived.
	endpointHeader = "X-Endpoint"
	// echoedHeader is copied from the request, and so shows whether a rule has set it.
	echoedHeader = "X-Route"
)

// serveBackend answers requests, and so TCP health checks too, until the listener is closed. The peer takes port 8080.
func serveBackend() (net.Listener, error) {
	listener, err := net.Listen("tcp4", ":8000")
	if err != nil {
		return nil, err
	}
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go answerRequests(connection)
		}
	}()
	return listener, nil
}

func answerRequests(connection net.Conn) {
	defer connection.Close()
	endpoint := connection.LocalAddr().(*net.TCPAddr).IP.String()
	head := "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 2\r\n" + endpointHeader + ": " + endpoint + "\r\n" + echoedHeader + ": "
	for input := bufio.NewReaderSize(connection, 1024); ; {
		request, err := http.ReadRequest(input)
		if err == nil {
			_, err = io.Copy(io.Discard, request.Body)
		}
		if err == nil {
			_, err = io.WriteString(connection, head+request.Header.Get(echoedHeader)+"\r\n\r\nok")
		}
		if err != nil {
			return
		}
	}
}
