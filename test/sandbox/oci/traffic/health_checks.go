package traffic

import (
	"crypto/tls"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/health"
)

// This file turns the health checkers of both services into checks. An offline backend gets none.

func checksOf(c *config.Config) map[health.Member]health.Check {
	checks := map[health.Member]health.Check{}
	for name, set := range c.BackendSets {
		check := checkOf(c, set)
		for _, backend := range set.Backends {
			if !*backend.Offline {
				checks[health.Member{Set: name, Address: *backend.Name}] = check
			}
		}
	}
	return checks
}

func checkOf(c *config.Config, set sdk.BackendSet) health.Check {
	stored := set.HealthChecker
	check := tcpCheck(stored.Port, stored.IntervalInMillis, stored.TimeoutInMillis, stored.Retries)
	if *stored.Protocol == config.HTTP {
		check.Path, check.Status, check.BodyPattern = *stored.UrlPath, *stored.ReturnCode, *stored.ResponseBodyRegex
	}
	if set.SslConfiguration != nil && !*stored.IsForcePlainText {
		settings := c.TLSOf(set.SslConfiguration)
		check.TLS, check.TLSFingerprint = backendTLS(settings, false), fingerprint(settings)
	}
	return check
}

func networkChecksOf(c *config.Network) map[health.Member]health.Check {
	checks := map[health.Member]health.Check{}
	for name, set := range c.BackendSets {
		check := networkCheckOf(set.HealthChecker)
		for _, backend := range set.Backends {
			if !*backend.IsOffline {
				checks[health.Member{Set: name, Address: config.AddressOf(backend)}] = check
			}
		}
	}
	return checks
}

func networkCheckOf(stored *nlb.HealthChecker) health.Check {
	check := tcpCheck(stored.Port, stored.IntervalInMillis, stored.TimeoutInMillis, stored.Retries)
	switch stored.Protocol {
	case nlb.HealthCheckProtocolsUdp:
		check.Network = "udp"
	case nlb.HealthCheckProtocolsHttps:
		// A network load balancer has no authorities to check a certificate against.
		check.TLS, check.TLSFingerprint = &tls.Config{InsecureSkipVerify: true}, "unverified"
	}
	if !config.ProbesByHTTP(stored) {
		check.Request, check.Response = string(stored.RequestData), string(stored.ResponseData)
		return check
	}
	check.Path, check.Status = *stored.UrlPath, *stored.ReturnCode
	if stored.ResponseBodyRegex != nil {
		check.BodyPattern = *stored.ResponseBodyRegex
	}
	return check
}

func tcpCheck(port, intervalMillis, timeoutMillis, retries *int) health.Check {
	return health.Check{Settings: health.Settings{
		Network:  "tcp",
		Port:     *port,
		Interval: time.Duration(*intervalMillis) * time.Millisecond,
		Timeout:  time.Duration(*timeoutMillis) * time.Millisecond,
		Retries:  *retries,
	}}
}
