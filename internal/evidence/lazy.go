package evidence

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles an expression when it is first used, so that commands which check no answer do not pay for it.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
