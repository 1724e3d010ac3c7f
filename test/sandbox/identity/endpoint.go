package identity

import (
	"encoding/json"
	"io"
	"net/http"

	"troupe/test/sandbox/oci/apierror"
)

// tokenEndpoint serves one POST, whose reply or refusal is JSON.
func tokenEndpoint(path string, exchange func(r *http.Request, body []byte) (reply any, err error)) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A body that was cut short fails to decode.
		reply, err := exchange(r, body)
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			refusal := apierror.From(err)
			w.WriteHeader(refusal.Status)
			reply = refusal
		}
		// No newline follows: the SDK unquotes a workload's reply by dropping its first and last bytes.
		_, _ = w.Write(must(json.Marshal(reply)))
	})
	return routes
}
