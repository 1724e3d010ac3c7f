package oci_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

const (
	webSocketUpgrade = "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
	switched         = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
)

// chatter sends a byte every tenth of a second, until the connection ends.
func chatter(to io.Writer) {
	for errorOf(io.WriteString(to, "x")) == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

// scripted is a backend that greets whoever has sent a request's headers, and then chatters or is silent.
func scripted(t *testing.T, greeting string, chatters bool) sdk.BackendDetails {
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { socket.Close() })
	converse := func(connection net.Conn) {
		defer connection.Close()
		if errorOf(http.ReadRequest(bufio.NewReader(connection))) != nil {
			return
		}
		fmt.Fprint(connection, greeting)
		if chatters {
			go chatter(connection)
		}
		_, _ = io.Copy(io.Discard, connection)
	}
	go func() {
		for connection, err := socket.Accept(); err == nil; connection, err = socket.Accept() {
			go converse(connection)
		}
	}()
	return backendOn(socket)
}

func TestIdleTimeoutRunsForEachDirectionApart(t *testing.T) {
	const (
		get      = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
		upload   = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99999\r\n\r\n"
		download = "HTTP/1.1 200 OK\r\n\r\n"
	)
	for name, test := range map[string]struct {
		protocol, request, greeting     string
		clientChatters, backendChatters bool
		wantStatus                      string
	}{
		"download":               {"HTTP", get, download, false, true, "200"},
		"upload":                 {"HTTP", upload, "", true, false, "504"},
		"stalled upload":         {"HTTP", upload, "", false, false, "504"},
		"WebSocket, downwards":   {"HTTP", webSocketUpgrade, switched, false, true, "101"},
		"WebSocket, upwards":     {"HTTP", webSocketUpgrade, switched, true, false, "101"},
		"WebSocket, either way":  {"HTTP", webSocketUpgrade, switched, true, true, "101"},
		"connection, downwards":  {"TCP", get, download, false, true, "200"},
		"connection, upwards":    {"TCP", get, download, true, false, "200"},
		"connection, either way": {"TCP", get, download, true, true, "200"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newActiveCloud(t)
			c.replaceSet("default", scripted(t, test.greeting, test.backendChatters))
			c.addListener(sdk.CreateListenerDetails{
				Protocol: &test.protocol, ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(1))},
			})
			client := connect(t, "tcp", c.address())
			began := time.Now()
			must(io.WriteString(client, test.request))
			if test.clientChatters {
				time.AfterFunc(200*time.Millisecond, func() { chatter(client) })
			}
			const watched = 2500 * time.Millisecond
			succeed(t, client.SetReadDeadline(began.Add(watched)))
			received, _ := io.ReadAll(client)
			lasted := time.Since(began)
			wantEqual(t, "status "+test.wantStatus, strings.HasPrefix(string(received), "HTTP/1.1 "+test.wantStatus), true)
			wantEqual(t, "cut early", lasted < time.Second, false)
			wantEqual(t, "still open", lasted >= watched, test.clientChatters && test.backendChatters)
		})
	}
}
