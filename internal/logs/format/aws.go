package format

import (
	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// LoadBalancer reads the access logs of AWS's application and classic load balancers:
//
//	https 2025-03-01T10:00:05.000000Z app/shop/0a1b 10.0.0.1:5100 10.0.0.4:80 0.000 0.020 0.000 503 503 40 300 "GET https://shop.example:443/cart HTTP/1.1" "curl/8" - -
var LoadBalancer = &Format{
	Name:      "AWS load balancer",
	Starts:    "2ghw",
	Recognize: func(text []byte) bool { return balancerColumns(text) != nil },
	Parse:     parseLoadBalancer,
	Field:     columnField,
	Requests:  true,
}

const classicNames = "time elb client target request_processing_time target_processing_time response_processing_time " +
	"status target_status_code received_bytes bytes request agent ssl_cipher ssl_protocol"

var (
	classicBalancer     = spaced(classicNames)
	applicationBalancer = spaced("type " + classicNames + " target_group_arn trace_id domain_name chosen_cert_arn " +
		"matched_rule_priority request_creation_time actions_executed redirect_url error_reason")
)

func balancerColumns(text []byte) *columns {
	const timeLength = len("2025-03-01T10:00:05.000000Z")
	switch {
	case len(text) < 3*timeLength:
		return nil
	case text[timeLength-1] == 'Z' && text[timeLength] == ' ':
		return classicBalancer
	case text[0] > '9' && ascii.HasPrefix(text, "https 2", "http 2", "h2 2", "grpcs 2", "ws 2", "wss 2"):
		return applicationBalancer
	}
	return nil
}

func parseLoadBalancer(p *Parser, text []byte, l *Line) bool {
	r := p.split(balancerColumns(text), text)
	client := r.places[clientColumn]
	asked := r.request(&p.times, 0)
	if asked.path == nil || asked.time.Kind != stamp.Whole || !ascii.Contains(r.at(client), ":") {
		return false
	}
	// It took three steps, each of which is -1 if the request never got through it.
	asked.Timed = true
	for step := range 3 {
		seconds := r.at(client + 2 + step)
		millis, isNumber := bareDuration(seconds)
		if !isNumber && string(seconds) != "-1" {
			return false
		}
		asked.Millis, asked.Timed = asked.Millis+millis, asked.Timed && isNumber
	}
	p.takeRequest(&asked, text, l)
	l.columns = r.columns
	return true
}

// Lambda reads the lines that AWS Lambda puts around each call. They have no time.
//
//	REPORT RequestId: 0f8fad5b	Duration: 3000.00 ms	Billed Duration: 3000 ms	Status: timeout
var Lambda = &Format{
	Name:   "AWS Lambda",
	Starts: "SERI",
	Recognize: func(text []byte) bool {
		return ascii.HasPrefix(text, "START RequestId: ", "END RequestId: ", "REPORT RequestId: ", "INIT_START ", "INIT_REPORT ")
	},
	Parse: func(_ *Parser, text []byte, l *Line) bool {
		level := Unknown
		if ascii.Contains(text, "Status: timeout", "Status: error") {
			level = Error
		}
		l.setHeader(level, text)
		l.Sealed = true
		return true
	},
}
