package format

import (
	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Envoy reads the default access logs of Envoy and of Istio:
//
//	[2025-03-01T10:00:05.000Z] "GET /cart HTTP/1.1" 503 UF 0 91 12 - "10.0.0.1" "curl/8" "7f3a" "shop.example" "10.0.0.4:80"
var Envoy = &Format{
	Name:   "Envoy",
	Starts: "[",
	Recognize: func(text []byte) bool {
		const timeEnd = len("[2025-03-01T10:00:05.000")
		return text[0] == '[' && len(text) > timeEnd && ascii.HasPrefix(text[timeEnd:], `Z] "`)
	},
	Parse:    parseEnvoy,
	Field:    envoyField,
	Requests: true,
}

const envoyEnd = " received_bytes bytes duration upstream_service_time client agent request_id authority upstream_host"

var (
	envoyColumns = spaced("time request status response_flags" + envoyEnd)
	istioColumns = spaced("time request status response_flags response_code_details termination_details upstream_failure" + envoyEnd +
		" upstream_cluster upstream_local_address downstream_local_address downstream_remote_address server_name route_name")
)

func parseEnvoy(p *Parser, text []byte, l *Line) bool {
	for _, c := range [...]*columns{envoyColumns, istioColumns} {
		r := p.split(c, text)
		asked := r.request(&p.times, pattern.Millisecond)
		duration := c.places[durationColumn]
		hasSizes := ascii.IsDigits(r.at(duration-2)) && ascii.IsDigits(r.at(duration-1))
		if !hasSizes || !ascii.IsDigits(r.at(duration)) || asked.time.Kind != stamp.Whole {
			continue
		}
		p.takeRequest(&asked, text, l)
		// A TCP connection has no status, so only its flags tell of a failure.
		if isConnection := string(asked.path) == "- - -"; isConnection && r.named("response_flags") == nil {
			l.setHeader(Info, []byte("TCP connection"))
		}
		l.columns = c
		return true
	}
	return false
}

// envoyField takes the peer for the client of a request that was not forwarded.
func envoyField(l *Line, name string) []byte {
	value := columnField(l, name)
	if value == nil && name == "client" {
		return withoutPort(columnField(l, "downstream_remote_address"))
	}
	return value
}
