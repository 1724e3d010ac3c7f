package support

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
)

// APIServer is one controller's own proxy to the API server. Its faults and its record concern no other test.
type apiServer struct {
	*apiproxy.Proxy
	kubeconfig string

	mutex   sync.Mutex
	replies bytes.Buffer
}

func (s *Scenario) AdminConfig() *rest.Config {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	s.Must(err)
	return config
}

func newAPIServer(s *Scenario, caller string) *apiServer {
	s.Helper()
	admin := s.AdminConfig()
	trust, err := rest.TLSConfigFor(admin)
	s.Must(err)
	a := &apiServer{
		Proxy:      apiproxy.New(strings.TrimPrefix(admin.Host, "https://"), trust),
		kubeconfig: filepath.Join(s.TempDir(), "kubeconfig"),
	}
	authority := pki.NewAuthority(caller)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Accept-Encoding") // So that HasSent can read the replies.
		a.Handler(caller).ServeHTTP(overheard{w, a}, r)
	}))
	server.TLS = authority.ServerConfig("127.0.0.1")
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // A controller that is killed breaks off its handshakes.
	server.StartTLS()
	s.Cleanup(server.Close)
	s.Must(kube.WriteKubeconfig(a.kubeconfig, server.URL, authority.PEM(), admin.BearerToken))
	return a
}

// HasSent reports whether any reply so far has held the text.
func (a *apiServer) HasSent(text string) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return bytes.Contains(a.replies.Bytes(), []byte(text))
}

// overheard copies a reply into the record.
type overheard struct {
	http.ResponseWriter
	by *apiServer
}

func (o overheard) Write(content []byte) (int, error) {
	o.by.mutex.Lock()
	o.by.replies.Write(content)
	o.by.mutex.Unlock()
	return o.ResponseWriter.Write(content)
}

// Unwrap lets a watch flush.
func (o overheard) Unwrap() http.ResponseWriter { return o.ResponseWriter }
