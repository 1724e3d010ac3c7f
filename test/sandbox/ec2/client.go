package ec2

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Parameters are those of a call, such as "InstanceId.1".
type Parameters = map[string]string

// Client calls one region of moto, or of the layer.
type Client struct {
	Endpoint, Caller, Region string
}

// With no proxy: the endpoint is always on loopback.
var httpClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{}}

// Call returns the reply's root element. A refusal is an *Error.
func (c Client) Call(action string, parameters Parameters) (*Element, error) {
	form := url.Values{"Action": {action}, "Version": {"2016-11-15"}}
	for name, value := range parameters {
		form.Set(name, value)
	}
	request, err := signedRequest(c.Endpoint, c.Caller, c.Region, form.Encode())
	if err != nil {
		return nil, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := new(Element)
	if err := xml.NewDecoder(response.Body).Decode(reply); err != nil {
		return nil, fmt.Errorf("%s in %s: %s, and no XML: %w", action, c.Region, response.Status, err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, &Error{response.StatusCode, reply.Text("Errors/Error/Code"), reply.Text("Errors/Error/Message")}
	}
	return reply, nil
}

// Error is a refusal by EC2.
type Error struct {
	Status        int
	Code, Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func refuse(code, format string, values ...any) error {
	return &Error{http.StatusBadRequest, code, fmt.Sprintf(format, values...)}
}
