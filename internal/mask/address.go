package mask

import (
	"bytes"
	"net/netip"
	"regexp"
)

var (
	mailboxBytes = classOf(alphanumeric + "._%+-")
	ipv4Bytes    = classOf(digits + ".")
	ipv6Bytes    = classOf(alphanumeric + ":._")
	domain       = regexp.MustCompile(`^(@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})`)
)

func nextEmail(line []byte, from int) (start, end int) {
	for i, j := mailboxBytes.next(line, from); i < j; i, j = mailboxBytes.next(line, j) {
		if byteAt(line, j) == '@' {
			if _, end = group(domain, line, j, 256); end > 0 {
				return i, end
			}
		}
	}
	return 0, 0
}

// nextIPv4 takes an address with a port after a dot, as tcpdump writes it, but no longer chain of numbers.
func nextIPv4(line []byte, from int) (start, end int) {
	for i, j := ipv4Bytes.next(line, from); i < j; i, j = ipv4Bytes.next(line, j) {
		run := bytes.TrimLeft(line[i:j], ".")
		start, run = j-len(run), bytes.TrimRight(run, ".")
		dots := bytes.Count(run, []byte("."))
		if dots == 4 {
			run = run[:bytes.LastIndexByte(run, '.')]
		}
		if (dots == 3 || dots == 4) && byteAt(line, i-1) != 'v' && isAddress(run) {
			return start, start + len(run)
		}
	}
	return 0, 0
}

// nextIPv6 also looks after a label, as in "addr:2001:db8::1", and before a port.
func nextIPv6(line []byte, from int) (start, end int) {
	colon := []byte(":")
	for i, j := ipv6Bytes.next(line, from); i < j; i, j = ipv6Bytes.next(line, j) {
		run := bytes.TrimRight(line[i:j], ".")
		if !bytes.Contains(run, []byte("::")) && bytes.Count(run, colon) < 7 {
			continue
		}
		for _, skip := range [...]int{0, bytes.Index(run, colon) + 1} {
			rest := run[skip:]
			for _, text := range [...][]byte{rest, rest[:max(0, bytes.LastIndex(rest, colon))]} {
				if bytes.ContainsAny(text, digits) && isAddress(text) { // Without a digit it is a name, such as Face::add.
					return i + skip, i + skip + len(text)
				}
			}
		}
	}
	return 0, 0
}

func isAddress(text []byte) bool {
	_, err := netip.ParseAddr(string(text))
	return err == nil
}
