package traffic

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestBodyIsOfferedAgainOnlyWhileNoneOfItIsSent(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("order"))
	keepUntilSent(request)
	request.Body.Close()
	again, err := request.GetBody()
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(again); string(text) != "order" {
		t.Errorf("got the body %q, want order", text)
	}
	if _, err := request.GetBody(); err == nil {
		t.Error("a body that was sent is offered again")
	}
}
